"""The variables that put our hooks into a program, and send its model calls to the relay."""

import json
import os
from collections.abc import Mapping
from pathlib import Path

from webtools_gui.capture.program.gateway import Gateway
from webtools_gui.capture.sources.driver import TOLD_METHODS
from webtools_gui.capture.sources.scripts import MAY_ACT
from webtools_gui.files import resource
from webtools_gui.link.addresses import HOST
from webtools_gui.model_calls.upstreams import relay_variables


def tapped_environment(own: Mapping[str, str], gateway: Gateway, clock: Path) -> dict[str, str]:
    hooks = resource("hooks")
    tap = {"url": gateway.socket_url, "port": gateway.hook_port, "token": gateway.token, "clock": str(clock)}
    preload = json.dumps(str(hooks / "preload.cjs"), ensure_ascii=False)
    unproxied = ",".join(filter(None, [own.get("no_proxy") or own.get("NO_PROXY"), HOST]))
    return {
        # So that what it prints comes before its next action, and stands under the right step.
        "PYTHONUNBUFFERED": "1",
        **own,
        **relay_variables(f"{gateway.url}/models"),
        "WEBTOOLS_TAP": json.dumps(tap | {"methods": TOLD_METHODS, "may_act": MAY_ACT.pattern}),
        "PYTHONPATH": os.pathsep.join(filter(None, [str(hooks / "python"), own.get("PYTHONPATH")])),
        "NODE_OPTIONS": f"--require {preload} {own.get('NODE_OPTIONS', '')}".strip(),
        **(
            {"NO_PROXY": unproxied, "no_proxy": unproxied}
            if any(name.lower().endswith("_proxy") for name in own)
            else {}
        ),
    }
