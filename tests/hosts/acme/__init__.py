"""Acme, a made-up host that is as small as a host can be: it takes text when a session starts."""

from kload.hosts import folder, text
from kload.model import Channel, HookCall, Profile, Start, UserFolder
from kload.model import Event as Event

CONTEXT = Channel("context", "append", 2_000)
PROFILE = Profile(
    "acme",
    "Acme",
    channels=(CONTEXT,),
    user_folders=(UserFolder("acme", ".acme", ("ACME_HOME",)),),
    project_folder=".acme",
)


def decode(payload, event):
    start = Start()
    return HookCall((start,), session=text(payload, "id"), cwd=folder(payload, "cwd"), channels=(CONTEXT,))


def encode(call, reply):
    return reply.append
