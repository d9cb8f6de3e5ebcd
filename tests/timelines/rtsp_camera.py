"""GStreamer's RTSP server, for Debian's own Python: `rtsp_camera.py VIDEO.mp4 [KEY_AND_CERT.pem]`.

It prints its port, and plays the file in real time to admin:hunter2 at /live.
"""

import sys

import gi

gi.require_version("Gst", "1.0")
gi.require_version("GstRtspServer", "1.0")
from gi.repository import Gio, GLib, Gst, GstRtspServer  # noqa: E402

Gst.init(None)
factory = GstRtspServer.RTSPMediaFactory()
factory.set_launch(f'( filesrc location="{sys.argv[1]}" ! qtdemux ! rtph264pay name=pay0 pt=96 )')
permissions = GstRtspServer.RTSPPermissions()
permissions.add_permission_for_role("user", "media.factory.access", True)
permissions.add_permission_for_role("user", "media.factory.construct", True)
factory.set_permissions(permissions)

token = GstRtspServer.RTSPToken()
token.set_string("media.factory.role", "user")
auth = GstRtspServer.RTSPAuth()
auth.set_supported_methods(2)  # digest
auth.add_digest("admin", "hunter2", token)
if sys.argv[2:]:
    auth.set_tls_certificate(Gio.TlsCertificate.new_from_file(sys.argv[2]))

server = GstRtspServer.RTSPServer(address="127.0.0.1", service="0")
server.set_auth(auth)
server.get_mount_points().add_factory("/live", factory)
server.attach(None)
print(server.get_bound_port(), flush=True)
GLib.MainLoop().run()
