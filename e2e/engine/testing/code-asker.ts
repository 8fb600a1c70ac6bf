/** Set-up for a node that wants a key, and then one of RFC 4226's example codes, each good once. */
export const codeAsker = {
  codes: ['755224', '287082', '359152', '969429', '338314', '254676'],
  sshdConfig: [
    'UsePAM yes',
    'KbdInteractiveAuthentication yes',
    'AuthenticationMethods publickey,keyboard-interactive',
  ],
  setup: `
    echo 'HOTP admin - ${Buffer.from('12345678901234567890').toString('hex')}' >/run/users.oath
    printf '%s\\n' 'auth required pam_oath.so usersfile=/run/users.oath window=5' \\
      'account required pam_permit.so' 'session required pam_permit.so' >/etc/pam.d/sshd`,
};
