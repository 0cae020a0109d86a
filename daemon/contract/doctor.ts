/** One line of `conifer doctor`. */
export interface Finding {
  check: string;
  /** `warn`: Conifer runs, with something less. `fail`: no Computer can start. */
  status: 'ok' | 'warn' | 'fail';
  detail: string;
  remedy?: string;
}
