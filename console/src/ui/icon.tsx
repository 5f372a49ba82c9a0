const PATHS = {
  overview: 'M3 13.5v-5M8 13.5v-11M13 13.5v-8',
  packet: 'M8 1.8 14 5 8 8.2 2 5zM2 8l6 3.2L14 8M2 11l6 3.2 6-3.2',
  memory: 'M2.5 4c0-2.7 11-2.7 11 0s-11 2.7-11 0v8c0 2.7 11 2.7 11 0V4M2.5 8c0 2.7 11 2.7 11 0',
  review: 'M8 1.7 13.5 3.7v4c0 3.2-2.2 5.5-5.5 6.7-3.3-1.2-5.5-3.5-5.5-6.7v-4zM5.7 8l1.7 1.7 3-3.2',
  session: 'M2 3h12v8H7.5L4.5 13.7V11H2z',
  activity: 'M1.5 8h3l2-5 3 10 2-5h3',
  document: 'M3.5 1.8h6l3 3v9.4h-9zM9.5 1.8v3h3M5.8 8h4.4M5.8 10.8h4.4',
  cost: 'M1.8 8a6.2 6.2 0 1 0 12.4 0A6.2 6.2 0 1 0 1.8 8M8 1.8V8l4.4 4.4',
  key: 'M2 11a3 3 0 1 0 6 0 3 3 0 1 0-6 0M7.2 8.8 13.5 2.5M11 5l2 2',
  commit: 'M1 8h4M11 8h4M5 8a3 3 0 1 0 6 0 3 3 0 1 0-6 0',
  action: 'M2.5 4 6.5 8l-4 4M8.5 12.5h5',
  flag: 'M3.5 14.5v-12h9l-2 3.2 2 3.3h-9',
  check: 'M3 8.5 6.5 12 13 4.5',
  close: 'M4 4l8 8M12 4l-8 8',
  download: 'M8 2v8.5M4.5 7 8 10.5 11.5 7M2.5 13.5h11',
  switch: 'M5 6l3-3 3 3M5 10l3 3 3-3',
  leave: 'M6.5 2.5h-4v11h4M6.5 8H14M11 5l3 3-3 3',
  moon: 'M13.5 9.5a5.8 5.8 0 1 1-7-7 5 5 0 0 0 7 7z',
  sun: 'M5.2 8a2.8 2.8 0 1 0 5.6 0 2.8 2.8 0 1 0-5.6 0M8 1v1.3M8 13.7V15M1 8h1.3M13.7 8H15M3 3l1 1M12 12l1 1M3 13l1-1M12 4l1-1',
};

export type IconName = keyof typeof PATHS;

export const Icon = ({ name }: { name: IconName }) => (
  <svg className="icon" viewBox="0 0 16 16" aria-hidden="true">
    <path d={PATHS[name]} />
  </svg>
);
