"""ssh with aes256-gcm, through an sshd and keys that exist only for the test hosts."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass

from hosts import Host, Process, wait_until
from workbench import Bench


@dataclass(frozen=True)
class Ssh:
    client: Host
    # Reaches the other host under the name "partner".
    command: str
    # These two do the encrypting, for every command that uses the connection.
    master: Process
    daemon: Process


@contextmanager
def connected_ssh(bench: Bench) -> Iterator[Ssh]:
    """The ssh connection is made beforehand, as our safe is opened beforehand."""
    client, server = bench.hosts
    with bench.scratch() as folder:
        for key in ("host", "user"):
            client.run("ssh-keygen", "-q", "-t", "ed25519", "-N", "", "-f", folder / key)
        (folder / "known_hosts").write_text(f"{server.address} {(folder / 'host.pub').read_text()}")
        server_settings = [
            f"ListenAddress {server.address}",
            f'HostKey "{folder}/host"',
            f'AuthorizedKeysFile "{folder}/user.pub"',
            f'PidFile "{folder}/sshd.pid"',
            "AuthenticationMethods publickey",
            "StrictModes no",
            "LogLevel ERROR",
            # Root's own start-up files would be charged to the peer.
            f'SetEnv "HOME={folder}"',
            "PermitUserRC no",
            "Subsystem sftp internal-sftp",
        ]
        client_settings = [
            f"HostName {server.address}",
            f'IdentityFile "{folder}/user"',
            f'UserKnownHostsFile "{folder}/known_hosts"',
            f'ControlPath "{folder}/control"',
            "Ciphers aes256-gcm@openssh.com",
            "Compression no",
            "IdentitiesOnly yes",
            "BatchMode yes",
        ]
        (folder / "sshd_config").write_text("\n".join([*server_settings, ""]))
        (folder / "ssh_config").write_text("\n".join([*client_settings, ""]))
        server.run("mkdir", "-p", "/run/sshd")
        with server.running("/usr/sbin/sshd", "-D", "-e", "-f", folder / "sshd_config") as daemon:
            wait_until((folder / "sshd.pid").exists, "sshd")
            with client.running("ssh", "-F", folder / "ssh_config", "-M", "-N", "partner") as master:
                wait_until((folder / "control").exists, "ssh to connect")
                yield Ssh(client, f"ssh -F '{folder}/ssh_config'", master, daemon)
