#!/bin/bash
# Runs as root on a lab node: starts a KDC on loopback port $1, and gives admin a ticket.
set -euo pipefail

cat >/etc/krb5.conf <<CONF
[libdefaults]
default_realm = LAB
dns_lookup_kdc = false
dns_lookup_realm = false
dns_canonicalize_hostname = false
qualify_shortname = ""
[realms]
LAB = {
  kdc = 127.0.0.1:$1
  kdc_listen = 127.0.0.1:$1
  kdc_tcp_listen = 127.0.0.1:$1
}
CONF
rm -f /etc/krb5kdc/kdc.conf
kdb5_util create -s -P lab
kadmin.local -q 'addprinc -pw lab admin'
kadmin.local -q 'addprinc -randkey HTTP/127.0.0.1'
krb5kdc
echo lab | setpriv --reuid=admin --regid=admin --init-groups kinit admin
