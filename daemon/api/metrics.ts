import type { ComputerLoad, Status } from '../contract/status.ts';

/** The load in Prometheus's text format. Names hold nothing that a label would have to escape. */
export function formatMetrics({ host, computers }: Pick<Status, 'host' | 'computers'>): string {
  const gauge = (name: string, help: string, samples: [labels: string, value: number][]) => [
    `# HELP conifer_${name} ${help}`,
    `# TYPE conifer_${name} gauge`,
    ...samples.map(([labels, value]) => `conifer_${name}${labels} ${value}`),
  ];
  const single = (name: string, help: string, value: number) => gauge(name, help, [['', value]]);
  const each = (name: string, help: string, value: (computer: ComputerLoad) => number) =>
    gauge(
      `computer_${name}`,
      help,
      computers.map((computer) => [`{computer="${computer.name}"}`, value(computer)]),
    );

  const lines = [
    single('host_cores', 'Processor cores.', host.cores),
    single('host_cpu_ratio', 'Share of all cores in use.', host.cpu_percent / 100),
    single('host_memory_total_bytes', 'Memory.', host.memory_total_bytes),
    single(
      'host_memory_available_bytes',
      'Memory that is free or can be freed.',
      host.memory_available_bytes,
    ),
    single('host_disk_total_bytes', "Size of the home's file system.", host.disk_total_bytes),
    single('host_disk_available_bytes', "Free space on the home's file system.", host.disk_available_bytes),
    single('daemon_memory_bytes', "The daemon's resident memory.", process.memoryUsage.rss()),
    each('running', '1 while a window can be opened.', ({ state }) => Number(state === 'running')),
    each('sessions', 'Open sessions.', ({ sessions }) => sessions),
    each('processes', 'Processes.', ({ processes }) => processes),
    each('cpu_cores', 'Cores in use.', ({ cpu_percent }) => cpu_percent / 100),
    each('memory_bytes', 'Proportional set size.', ({ memory_bytes }) => memory_bytes),
    each('disk_bytes', 'Disk in use.', ({ disk_bytes }) => disk_bytes),
  ];
  return `${lines.flat().join('\n')}\n`;
}
