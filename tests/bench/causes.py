"""How many failed runs of wandering agents land in the right group, and how many get the wrong blame."""

import os
from collections import Counter

from tests.bench._wandering.plans import SITE_FAULTS
from tests.bench._wandering.recording import fault_of, record

SETS = os.environ.get("SETS", "wagtail:built-in:48 roundup:browser-use:40").split()


async def main():
    for name in SETS:
        report, right, wrong_blame, unplanted = await record(name), Counter(), 0, 0
        for group in report.groups:
            faults = Counter(map(fault_of, group.run_ids))
            unplanted += faults.pop(None, 0)
            # A fault's right group is the one with most of its runs, unless another fault has more in it.
            for fault, count in faults.most_common(1) if group.differed else ():
                right[fault] = max(right[fault], count)
            for fault, count in faults.items() if group.differed else ():
                wrong_blame += count * ((fault in SITE_FAULTS) != (group.differed == "page"))
            print(f"{group.count:>4}  {group.differed}  {group.title[:110]}  {dict(faults)}")
        failed = report.runs - report.passed - unplanted
        print(
            f"{name}: {right.total()} of {failed} failed runs in the right group, {wrong_blame} "
            f"with the wrong blame; {report.passed} passed, {unplanted} failed with no planted fault, "
            f"{report.broken} broke\n"
        )
