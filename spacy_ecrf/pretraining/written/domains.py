"""Read and validate the files of written domains."""

from dataclasses import dataclass, field
from pathlib import Path
from random import Random

from .patterns import Pattern, fields, parse_pattern
from .sources import Sources, split_choices


@dataclass
class Domain:
    name: str
    slots: dict[str, list[str]] = field(default_factory=dict)
    values: dict[str, list[str]] = field(default_factory=dict)
    intents: dict[str, list[str]] = field(default_factory=dict)
    patterns: list[tuple[str | None, Pattern]] = field(default_factory=list)

    def slots_of(self, intent: str) -> list[str]:
        patterns = (pattern for name, pattern in self.patterns if name == intent)
        used = {part.name for pattern in patterns for part in fields(pattern)}
        return [slot for slot in self.slots if slot in used]

    def role_groups(self) -> list[list[str]]:
        """Slots that take the same values, so that only the context tells them apart."""
        groups: dict[frozenset[str], list[str]] = {}
        for slot, values in self.values.items():
            groups.setdefault(frozenset(values), []).append(slot)
        return [group for group in groups.values() if len(group) > 1]


def read_domains(path: Path, sources: Sources) -> list[Domain]:
    """Raises one ValueError that lists every fault in the file."""
    domains: list[Domain] = []
    faults = []
    section: str | None = None
    for number, line in enumerate(path.read_text("utf-8").splitlines(), 1):
        try:
            if line.strip():
                section = _read_line(line.strip(), domains, section)
        except ValueError as error:
            faults.append(f"{path}:{number}: {error}")
    for domain in domains:
        _share_values(domain)
        faults += [f"{path}: {domain.name}: {fault}" for fault in _faults(domain, sources)]
    if faults:
        raise ValueError("\n".join(faults))
    return domains


def _read_line(line: str, domains: list[Domain], section: str | None) -> str | None:
    """Add the line to the last domain, and return the slot or intent that is now open."""
    keyword, _, rest = line.partition(" ")
    if keyword == "domain":
        domains.append(Domain(rest))
        return None
    if not domains:
        raise ValueError("the file must start with 'domain NAME'")
    domain = domains[-1]
    if keyword in ("slot", "intent"):
        name, _, descriptions = rest.partition(":")
        declared, least = (domain.slots, 3) if keyword == "slot" else (domain.intents, 2)
        if name in declared:
            raise ValueError(f"{keyword} {name} is declared twice")
        declared[name] = split_choices(descriptions)
        if len(declared[name]) < least:
            raise ValueError(f"{keyword} {name} needs {least} descriptions")
        return name
    if keyword == "none":
        return None
    if keyword == "=" and section in domain.slots:
        domain.values.setdefault(section, []).extend(split_choices(rest))
    elif keyword == "-" and (section is None or section in domain.intents):
        domain.patterns.append((section, parse_pattern(rest)))
    else:
        raise ValueError(f"unexpected line: {line[:40]}")
    return section


def _share_values(domain: Domain) -> None:
    for slot, values in domain.values.items():
        others = {f"@{name}": listed for name, listed in domain.values.items() if name != slot}
        domain.values[slot] = [shared for value in values for shared in others.get(value, [value])]


def _faults(domain: Domain, sources: Sources) -> list[str]:
    used = {part.name for _, pattern in domain.patterns for part in fields(pattern)}
    distractors = {name for name in used if name.startswith("@")}
    faults = [f"unknown slot {name}" for name in sorted(used - distractors - set(domain.slots))]
    faults += [f"slot {name} is in no pattern" for name in domain.slots if name not in used]
    faults += [f"slot {name} has no values" for name in domain.slots if not domain.values.get(name)]
    for source in sorted(distractors.union(*domain.values.values())):
        try:
            sources.draw(source, Random(0))
        except ValueError as error:
            faults.append(str(error))
    return faults
