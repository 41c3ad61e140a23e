"""empath dashboard"""

import ipaddress
import secrets
import socket
from argparse import Namespace

from empath_audit.cli import terminal
from empath_audit.errors import SettingsError
from empath_audit.settings.load import load_settings


def dashboard(arguments: Namespace) -> None:
    settings, token = load_settings(arguments.config), secrets.token_urlsafe(32)
    with _listening(arguments.host, arguments.port) as listener:
        bound, port = listener.getsockname()[:2]
        address = ipaddress.ip_address(bound)
        if not address.is_loopback:
            terminal.complain(
                f"Warning: other machines can reach {arguments.host}, and the token and the cases travel unencrypted. "
                "An SSH tunnel to the default address is safer."
            )
        name = socket.gethostname() if address.is_unspecified else arguments.host
        place = f"[{name}]:{port}" if ":" in name else f"{name}:{port}"
        terminal.show(f"The dashboard of {settings.system}: http://{place}/?token={token}")
        terminal.show("Whoever has this address can read cases and approve proposals. Stop it with Ctrl+C.")
        from empath_audit.dashboard.app import server  # slow to import; a browser that is quicker waits on the socket

        server(settings, token, name, port).run([listener])


def _listening(host: str, port: int) -> socket.socket:
    if not 0 <= port <= 65535:
        raise SettingsError("--port is a number from 1 to 65535, or 0 for any free port.")
    try:
        return socket.create_server((host, port), family=socket.AF_INET6 if ":" in host else socket.AF_INET)
    except OSError as error:
        cause = (error.strerror or "it was refused").split(" (")[0]
        raise SettingsError(f"Cannot listen on {host}, port {port}: {cause}. Give another --port or --host.") from None
