"""Postfix on loopback, as strict as a company's relay: it wants TLS, a password and full domain names."""

import email
import email.policy
import grp
import pwd
import shutil
import subprocess
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

from tests.support.certificates import certify
from tests.support.debian import unpacked
from tests.support.postgresql import open_folder
from tests.support.processes import free_port, listening, running
from tests.support.waiting import eventually

_SERVICES = """
127.0.0.1:{starttls} inet n - n - - smtpd
127.0.0.1:{tls} inet n - n - - smtpd -o smtpd_tls_wrappermode=yes
cleanup unix n - n - 0 cleanup
rewrite unix - - n - - trivial-rewrite
tlsmgr unix - - n 1000? 1 tlsmgr
proxymap unix - - n - - proxymap
postlog unix-dgram n - n - 1 postlogd
"""
# There is no queue manager, so no mail leaves.
_SETTINGS = """
compatibility_level = 3.6
myhostname = relay.example.com
inet_protocols = ipv4
inet_interfaces = 127.0.0.1
alias_maps =
mail_owner = {owner}
setgid_group = {group}
default_privs = nobody
daemon_directory = {root}/usr/lib/postfix/sbin
shlib_directory = {root}/usr/lib/postfix
meta_directory = {folder}
queue_directory = {folder}/queue
data_directory = {folder}/data
maillog_file_prefixes = {folder}
maillog_file = {folder}/log
import_environment = MAIL_CONFIG MAIL_LOGTAG LD_LIBRARY_PATH SASL_PATH
smtpd_peername_lookup = no
smtpd_client_event_limit_exceptions = 127.0.0.1
smtpd_tls_security_level = encrypt
smtpd_tls_chain_files = {folder}/tls.key {folder}/tls.crt
smtpd_sasl_auth_enable = yes
cyrus_sasl_config_path = {folder}/sasl
smtpd_delay_reject = no
smtpd_helo_restrictions = reject_invalid_helo_hostname reject_non_fqdn_helo_hostname
smtpd_sender_restrictions = reject_non_fqdn_sender permit_sasl_authenticated reject
smtpd_relay_restrictions = permit_sasl_authenticated reject
"""


@dataclass(frozen=True)
class Postfix:
    ports: dict  # by the chart's smtp.tls
    folder: Path
    root: Path
    env: dict

    @property
    def authority(self):
        return self.folder / "ca.crt"

    def run(self, program, *arguments, stdin=b""):
        argv = [self.root / "usr/sbin" / program, *arguments]
        return subprocess.run(argv, input=stdin, env=self.env, check=True, stdout=subprocess.PIPE).stdout

    def add_user(self, name, password):
        place = ("-f", self.folder / "users", "-u", "example.com")
        self.run("saslpasswd2", "-c", "-p", *place, name, stdin=password.encode())
        (self.folder / "users").chmod(0o644)

    def take_mail(self):
        files = list((self.folder / "queue/incoming").iterdir())
        texts = [self.run("postcat", "-hb", it) for it in files]
        for file in files:
            file.unlink()
        return [email.message_from_bytes(it, policy=email.policy.default) for it in texts]


@contextmanager
def postfix():
    """It has to be started by root."""
    root, env = unpacked("postfix", "sasl2-bin", "libsasl2-modules", "libsasl2-modules-db")
    owner, ports = pwd.getpwnam("mail"), {"STARTTLS": free_port(), "TLS": free_port()}
    with open_folder() as folder:
        folder.chmod(0o755)
        certify(folder, "relay.example.com")
        for name in ("data", "sasl", *(f"queue/{it}" for it in ("", "pid", "private", "public", "incoming"))):
            (folder / name).mkdir()
            shutil.chown(folder / name, owner.pw_uid, owner.pw_gid)
        names = {"owner": owner.pw_name, "group": grp.getgrnam("news").gr_name}
        (folder / "main.cf").write_text(_SETTINGS.format(root=root, folder=folder, **names))
        (folder / "master.cf").write_text(_SERVICES.format(starttls=ports["STARTTLS"], tls=ports["TLS"]))
        (folder / "sasl/smtpd.conf").write_text(f"mech_list: PLAIN LOGIN\nsasldb_path: {folder}/users\n")
        env |= {"MAIL_CONFIG": str(folder), "SASL_PATH": str(next(root.glob("usr/lib/*/sasl2")))}
        with running([root / "usr/lib/postfix/sbin/master"], folder / "log", env=env) as master:
            try:
                eventually(lambda: listening(ports["TLS"]), 10, (folder / "log").read_text)
                yield Postfix(ports, folder, root, env)
            finally:
                master.terminate()  # it then ends its children
                master.wait()
