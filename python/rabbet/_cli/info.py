"""`rabbet info`."""

import rabbet
from rabbet._cli.flags import Flags


def run(flags: Flags) -> None:
    print(f"rabbet {rabbet.__version__}\n\nbackends:")
    for name, status in rabbet.backends().items():
        print(f"  {name:<6}{'available' if status else 'not available'}: {status.detail}")
    print(f"\ninstruction sets: {', '.join(rabbet.instruction_sets())}\n\nworkloads:")
    catalogue = rabbet.workloads()
    width = max(map(len, catalogue))
    for name, workload in catalogue.items():
        print(f"  {name:<{width}}  {workload.description}")
