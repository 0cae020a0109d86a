"""Gives an interactive bash a terminal of its own in the session's sandbox, and relays it to the daemon."""

import base64
import fcntl
import json
import os
import select
import signal
import socket
import struct
import subprocess
import sys
import termios
import threading

# With it, Backspace erases a whole character. Python's termios lacks the name.
IUTF8 = 0o40000

name, key = sys.argv[1:]


def connect():
    connection = socket.socket(socket.AF_UNIX)
    connection.connect(f"/run/conifer/{name}")
    return connection


def obey(line):
    message = json.loads(line)
    if "keys" in message:
        keyboard.write(base64.b64decode(message["keys"]))
        keyboard.flush()
    else:
        fcntl.ioctl(master, termios.TIOCSWINSZ, struct.pack("4H", message["rows"], message["cols"], 0, 0))


def relay_input():
    for line in messages:
        obey(line)


def await_shell():
    shell.wait()
    os.close(running)


screen, link = connect(), connect()
messages = screen.makefile("rb")
master, slave = os.openpty()
modes = termios.tcgetattr(slave)
modes[0] |= IUTF8
termios.tcsetattr(slave, termios.TCSANOW, modes)
keyboard = open(master, "wb", closefd=False)
obey(messages.readline())

# A background job starts with these ignored, and would pass that on.
for number in signal.SIGINT, signal.SIGQUIT:
    signal.signal(number, signal.SIG_DFL)
shell = subprocess.Popen(
    ["setsid", "--ctty", "bash", "--rcfile", "/run/conifer/terminal.bash", "-i"],
    stdin=slave,
    stdout=slave,
    stderr=slave,
    pass_fds=[link.fileno()],
    env={**os.environ, "__conifer_key": key, "__conifer_link": str(link.fileno())},
)
ended, running = os.pipe()
for job in relay_input, await_shell:
    threading.Thread(target=job, daemon=True).start()

events = select.poll()
events.register(master, select.POLLIN)
events.register(ended, select.POLLIN)
events.register(screen, select.POLLRDHUP)
try:
    # A background job may write on after the shell's end, so only a few more reads are owed.
    owed = 64
    while owed:
        ready = dict(events.poll())
        if screen.fileno() in ready or master not in ready:
            break
        screen.sendall(os.read(master, 65536))
        owed -= ended in ready
    code = shell.returncode
    if code is not None:
        link.sendall(f"\0{key}\0exit\0{code if code >= 0 else 128 - code}\0\0\0.\0".encode())
finally:
    # Closing the terminal hangs up on what still runs in it.
    os._exit(0)
