import type { DoctorCheck, DoctorResult } from '../../../shared/contract/doctor';

export function ok(check: DoctorCheck, message: string): DoctorResult {
  return { check, status: 'ok', message, fix: null };
}

export function warning(check: DoctorCheck, message: string, fix: string | null): DoctorResult {
  return { check, status: 'warning', message, fix };
}

export function failed(check: DoctorCheck, message: string, fix: string | null): DoctorResult {
  return { check, status: 'failed', message, fix };
}
