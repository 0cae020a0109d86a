// The bundler gathers imported style sheets beside the entry's script.
declare module '*.css';
