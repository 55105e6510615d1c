"""What a script or a deployment can name: commands, flags, variables and settings."""

from importlib.metadata import distribution

from memwarden_gateway.cli.commands import COMMANDS, load
from memwarden_gateway.settings import Settings, variable_of
from memwarden_gateway.settings.backends import FILE_ONLY

from .facts import NEEDS
from .routes import of_schema


def commands():
    surface = {}
    for name in COMMANDS:
        surface |= _of_command(f"memwarden {name}", load(name))
    return surface


def settings():
    schema = Settings.model_json_schema()
    surface = {name: of_schema(table) for name, table in schema.get("$defs", {}).items()}
    for name, field in schema["properties"].items():
        surface[name] = of_schema(field) | (set() if name in FILE_ONLY else {variable_of(name)})
    package = distribution("memwarden")
    surface["extras"] = set(package.metadata.get_all("Provides-Extra")) - {"dev"}
    surface["adapters"] = package.entry_points.select(group="memwarden.adapters").names
    return surface


def _of_command(name, command):
    facts = set()
    arguments = [each for each in command.params if each.param_type_name == "argument"]
    for each in command.params:
        label = f"argument {arguments.index(each)}" if each in arguments else each.opts[0]
        facts |= {label} if each in arguments else {*each.opts, *each.secondary_opts}
        facts |= {f"{label} {choice}" for choice in each.type_descriptor.choices or ()}
        facts |= {f"{label} from {each.envvar}"} if each.envvar else set()
        facts |= {NEEDS + label} if each.required else set()
    surface = {name: facts}
    for inner, subcommand in getattr(command, "commands", {}).items():
        surface |= _of_command(f"{name} {inner}", subcommand)
    return surface
