"""gdb's printers for clwrap's objects, and $elements(). Load them with:  source clwrap_gdb.py

The printers only read the program's memory, so they work on a core file too. They need debug information for
clwrap's implementation. Strings and vectors are read as libstdc++ lays them out, since Clang leaves out the debug
information of the standard library's classes.
"""

from __future__ import annotations

import re
from typing import Callable

import gdb
import gdb.printing

# The inline namespace holds the release and the settings. GCC adds it to some names once more, as an ABI tag.
CLASS_NAME = re.compile(r"(clwrap::v\w+)::(\w+)(?:\[abi:\w+\])?(?:<.*>)?")


class NoDebugInformation(gdb.GdbError):
    def __init__(self) -> None:
        super().__init__("clwrap's implementation was compiled without -g")


def class_of(value: gdb.Value) -> re.Match[str] | None:
    """The namespace and the name of the value's class, if that is one of clwrap's public ones."""
    return CLASS_NAME.fullmatch(value.type.strip_typedefs().unqualified().tag or "")


def without_reference(value: gdb.Value) -> gdb.Value:
    is_reference = value.type.strip_typedefs().code in (gdb.TYPE_CODE_REF, gdb.TYPE_CODE_RVALUE_REF)
    return value.referenced_value() if is_reference else value


def is_null(ref: gdb.Value) -> bool:
    return int(ref["object_"]) == 0


def target(ref: gdb.Value) -> gdb.Value:
    """What a detail::Ref points to."""
    state = ref["object_"].dereference()
    if not state.type.strip_typedefs().fields():
        raise NoDebugInformation()
    return state


def has_member(state: gdb.Value, name: str) -> bool:
    return any(field.name == name for field in state.type.strip_typedefs().fields())


def text(string: gdb.Value) -> str:
    """A std::string, which starts with the address of its characters."""
    characters = string.address.cast(gdb.lookup_type("char").pointer().pointer()).dereference()
    return characters.string(encoding="utf-8", errors="replace")


def items(container: gdb.Value) -> list[gdb.Value]:
    """The elements of a std::vector or a detail::List."""
    kind = container.type.strip_typedefs()
    pointer = kind.template_argument(0).pointer()
    if (kind.tag or "").startswith("std::"):
        bounds = container.address.cast(pointer.pointer())
        first, count = bounds[0], int(bounds[1] - bounds[0])
    else:
        first, count = container["first_"].cast(pointer), int(container["size_"])
    return [first[index] for index in range(count)]


def enumerator(value: gdb.Value) -> str:
    return str(value).rpartition("::")[2]


def element_type(value: gdb.Value) -> gdb.Type:
    return value.type.strip_typedefs().template_argument(0)


def quoted(name: str) -> str:
    return f" '{name}'" if name else ""


def on_devices(context: gdb.Value) -> str:
    return "on " + ", ".join(f"'{text(target(device['state_'])['name'])}'" for device in items(context["devices"]))


def declaration(parameter: gdb.Value) -> str:
    kind, space = text(parameter["type"]), enumerator(parameter["space"])
    if kind.endswith("*"):
        kind = f"{space} const {kind}" if parameter["is_const"] and space != "constant" else f"{space} {kind}"
    return f"{kind} {text(parameter['name'])}"


def describe_buffer(buffer: gdb.Value, view: gdb.Value) -> str:
    allocation = target(view["allocation"])
    name = (text(view["name"]) if has_member(view, "name") else "") or text(allocation["name"])
    size = element_type(buffer).sizeof
    start = int(view["offset"]) - int(allocation["margin"])
    origin = f" from element {start // size}" if start % size == 0 else f" from byte {start}"
    devices = on_devices(view["context"].dereference())
    return f"{quoted(name)} of {int(view['bytes']) // size} elements{origin if start else ''} {devices}"


def describe_image(_: gdb.Value, image: gdb.Value) -> str:
    memory = image["own_memory"] if is_null(image["buffer"]) else target(target(image["buffer"])["allocation"])
    geometry = image["geometry"]
    size = " x ".join(str(int(geometry["size"]["at"][axis])) for axis in range(int(geometry["dimensions"])))
    kind = enumerator(geometry["type"])
    return f"{quoted(text(memory['name']))} of {size} pixels ({kind}) {on_devices(target(image['context']))}"


def describe_kernel(_: gdb.Value, kernel: gdb.Value) -> str:
    signature = kernel["signature"]
    parameters = items(signature["parameters"])
    listed = ", ".join(map(declaration, parameters)) if signature["known"] else f"{len(parameters)} parameters"
    return f" {text(signature['name'])}({listed}) {on_devices(target(kernel['context']))}"


def describe_program(_: gdb.Value, program: gdb.Value) -> str:
    names = ", ".join(text(entry["signature"]["name"]) for entry in items(target(program["built"])["kernels"]))
    return f" with {names or 'no kernel'} {on_devices(target(program['context']))}"


def describe_context(_: gdb.Value, context: gdb.Value) -> str:
    return f" {on_devices(context)}"


def describe_device(_: gdb.Value, device: gdb.Value) -> str:
    return f" '{text(device['name'])}' ({enumerator(device['type'])}, {text(device['platform_name'])})"


def describe_queue(_: gdb.Value, queue: gdb.Value) -> str:
    name = quoted(text(queue["name"])) or f" {int(queue['number'])}"
    order = " (out of order)" if queue["out_of_order"] else ""
    return f"{name}{order} on '{text(target(queue['device'])['name'])}'"


def describe_event(value: gdb.Value, event: gdb.Value) -> str:
    if event["is_user_event"]:
        return " that the host ends"
    if is_null(event["queue"]):
        return " that was wrapped"
    return " of queue" + describe_queue(value, target(event["queue"]))


# Each gets the object and its state, and gives what follows the name of the class.
DESCRIBERS: dict[str, Callable[[gdb.Value, gdb.Value], str]] = {
    "Buffer": describe_buffer,
    "Image": describe_image,
    "Kernel": describe_kernel,
    "Program": describe_program,
    "Context": describe_context,
    "Device": describe_device,
    "Queue": describe_queue,
    "Event": describe_event,
    "UserEvent": describe_event,
}


class ObjectPrinter:
    def __init__(self, kind: str, value: gdb.Value) -> None:
        self.kind = kind
        self.value = value

    def to_string(self) -> str:
        title = f"{self.kind}<{element_type(self.value)}>" if self.kind in ("Buffer", "Image") else self.kind
        try:
            ref = self.value["parts_"]["queue"] if self.kind == "Queue" else self.value["state_"]
            if is_null(ref):
                return f"{title} (empty)"
            return title + DESCRIBERS[self.kind](self.value, target(ref))
        except (gdb.error, NoDebugInformation) as problem:
            # Before its constructor has run, for one, an object points anywhere.
            return f"{title} (cannot be read: {problem})"


class Printers(gdb.printing.PrettyPrinter):
    def __call__(self, value: gdb.Value) -> ObjectPrinter | None:
        found = class_of(value)
        return ObjectPrinter(found[2], value) if found and found[2] in DESCRIBERS else None


class Elements(gdb.Function):
    """$elements(BUFFER [, FIRST [, COUNT]]) is an array of a clwrap::Buffer's elements, by default all.

    It runs Buffer::read() in the program, and so first waits for the commands that write those elements."""

    def invoke(self, buffer: gdb.Value, first: gdb.Value | int = 0, count: gdb.Value | None = None) -> gdb.Value:
        buffer = without_reference(buffer)
        found = class_of(buffer)
        if not found or found[2] != "Buffer" or is_null(buffer["state_"]):
            raise gdb.GdbError("$elements takes a clwrap::Buffer that is not an empty object")
        view, element = target(buffer["state_"]), element_type(buffer)
        size, start = int(view["bytes"]) // element.sizeof, int(first)
        wanted = size - start if count is None else int(count)
        if start < 0 or wanted < 1 or start + wanted > size:
            raise gdb.GdbError(f"cannot show {wanted} elements from {start} on: the buffer has {size}")
        length = wanted * element.sizeof
        limit = gdb.parameter("max-value-size")
        if isinstance(limit, int) and 0 < limit < length:
            raise gdb.GdbError(f"{length} bytes exceed max-value-size; ask for fewer: $elements(buffer, first, count)")

        read = gdb.parse_and_eval(f"'{found[1]}::detail::read_for_debugger'")
        host = int(gdb.parse_and_eval(f"((void* (*)(unsigned long)) malloc)({length})"))
        if host == 0:
            raise gdb.GdbError(f"the program cannot allocate {length} bytes")
        # Not freed if the call is interrupted, since the device may still write there.
        failure = read(view.address, start * element.sizeof, length, host)
        data = bytes(gdb.selected_inferior().read_memory(host, length))
        gdb.parse_and_eval(f"((void (*)(void*)) free)({host})")
        if int(failure) != 0:
            raise gdb.GdbError(failure.string(encoding="utf-8", errors="replace"))
        return gdb.Value(data, element.array(wanted - 1))


gdb.printing.register_pretty_printer(gdb.current_objfile(), Printers("clwrap"), replace=True)
Elements("elements")
