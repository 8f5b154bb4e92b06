"""WebKitGTK behind JSON lines: a request on stdin gets one reply on stdout, where events of the views go too."""

import json
import os
import sys
from itertools import count

import gi

gi.require_version("Gdk", "3.0")
gi.require_version("Gtk", "3.0")
gi.require_version("WebKit2", "4.1")
from gi.repository import Gdk, Gio, GLib, Gtk, WebKit2

WIDTH, HEIGHT = 1280, 900
# Nothing listens on the discard port, so whatever is not on loopback fails at once.
DEAD_END_PROXY = "http://127.0.0.1:9"
LOOPBACK = ["localhost", "*.localhost", "127.0.0.0/8", "::1"]

context = WebKit2.WebContext.new_ephemeral()
context.get_website_data_manager().set_network_proxy_settings(
    WebKit2.NetworkProxyMode.CUSTOM, WebKit2.NetworkProxySettings.new(DEAD_END_PROXY, LOOPBACK)
)
context.connect("download-started", lambda _, download: download.cancel())
settings = WebKit2.Settings(hardware_acceleration_policy=WebKit2.HardwareAccelerationPolicy.NEVER)
pages = {}
popup_numbers = count(1)


def write(message):
    print(json.dumps(message), flush=True)


class Page:
    """A web view in a window of its own, which is unmapped to hide it."""

    def __init__(self, name, view):
        self.name = name
        self.view = view
        self.dialog = None
        self.window = Gtk.Window(default_width=WIDTH, default_height=HEIGHT)
        self.window.add(view)
        view.show()
        # A view that was never shown would be 0 by 0.
        size = Gdk.Rectangle()
        size.width, size.height = WIDTH, HEIGHT
        view.size_allocate(size)
        for signal in ("notify::uri", "notify::title", "notify::is-loading"):
            view.connect(signal, lambda *_: self.report())
        view.connect("load-changed", self.on_load_changed)
        view.connect("script-dialog", self.on_dialog)
        view.connect("decide-policy", self.on_decide_policy)
        view.connect("create", self.on_create)
        view.connect("close", lambda _: self.close())
        pages[name] = self

    def emit(self, event, **details):
        write({"page": self.name, "event": event, **details})

    def report(self):
        view = self.view
        self.emit("state", url=view.get_uri(), title=view.get_title(), loading=view.props.is_loading)

    def on_load_changed(self, _, stage):
        if stage == WebKit2.LoadEvent.COMMITTED:
            self.emit("committed")

    def on_dialog(self, _, dialog):
        self.dialog = dialog.ref()
        self.emit("dialog")
        return True

    def on_decide_policy(self, _, decision, kind):
        if kind != WebKit2.PolicyDecisionType.RESPONSE or decision.is_mime_type_supported():
            return False
        decision.download()
        return True

    def on_create(self, opener, _):
        popup = Page(f"popup-{next(popup_numbers)}", WebKit2.WebView(related_view=opener, settings=settings))
        self.emit("popup", popup=popup.name)
        return popup.view

    def load(self, url):
        self.view.load_uri(url)

    def reload(self):
        self.view.reload()

    def stop(self):
        self.view.stop_loading()

    def show(self, isShown):
        self.window.set_visible(isShown)

    def dismiss(self):
        dialog, self.dialog = self.dialog, None
        dialog.close()

    def close(self):
        if pages.pop(self.name, None):
            self.window.destroy()
            self.emit("closed")

    def screenshot(self, reply, format):
        self.view.get_window().process_updates(True)
        picture = Gdk.pixbuf_get_from_window(self.view.get_window(), 0, 0, WIDTH, HEIGHT)
        _, data = picture.save_to_bufferv(format, [], [])
        reply(base64=GLib.base64_encode(data))

    def evaluate(self, reply, script, awaits):
        def on_result(view, result):
            try:
                finish = view.call_async_javascript_function_finish if awaits else view.evaluate_javascript_finish
                reply(json=finish(result).to_json(0))
            except GLib.Error as error:
                reply(thrown=error.message)

        if awaits:
            self.view.call_async_javascript_function(script, -1, None, None, None, None, on_result)
        else:
            self.view.evaluate_javascript(script, -1, None, None, None, on_result)


def handle(id, command, page, **arguments):
    def reply(**result):
        write({"id": id, **result})

    if command == "open":
        Page(page, WebKit2.WebView(web_context=context, settings=settings))
    elif page not in pages:
        return reply(isGone=True)
    elif command in ("evaluate", "screenshot"):
        return getattr(pages[page], command)(reply, **arguments)
    else:
        getattr(pages[page], command)(**arguments)
    reply()


def on_line(stream, result):
    line, _ = stream.read_line_finish_utf8(result)
    if line is None:
        os._exit(0)
    stream.read_line_async(GLib.PRIORITY_DEFAULT, None, on_line)
    handle(**json.loads(line))


requests = Gio.DataInputStream.new(Gio.UnixInputStream.new(sys.stdin.fileno(), False))
requests.read_line_async(GLib.PRIORITY_DEFAULT, None, on_line)
write({"event": "ready"})
Gtk.main()
