import { formatDateTime } from '../../../shared/format';

const MOMENT = /^(?:(\d{4}-\d\d-\d\d)[ T]+)?(\d\d?):(\d\d)(?::(\d\d))?$/i;

/** Local time, as "2027-01-31 03:00", or as "03:00" for the last time that the clock said so. */
export function readMoment(text: string, now: number): number | null {
  const [, day, hours, minutes, seconds = '00'] = MOMENT.exec(text.trim()) ?? [];
  if (hours === undefined) return null;
  const written = `${day ?? formatDateTime(now).slice(0, 10)} ${hours.padStart(2, '0')}:${minutes}:${seconds}`;
  const moment = new Date(written.replace(' ', 'T'));
  // Date would take February 30 for a day in March.
  if (formatDateTime(moment.getTime()) !== written) return null;
  if (day === undefined && moment.getTime() > now) moment.setDate(moment.getDate() - 1);
  return moment.getTime();
}
