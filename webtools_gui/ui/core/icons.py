"""The icon of each kind of operation, decision and outcome."""

from PySide6.QtGui import QIcon

from webtools_gui.model.decision import Act, Decision
from webtools_gui.model.operation import OperationType
from webtools_gui.model.run import StepStatus
from webtools_gui.ui.core import theme

_OPERATIONS = {
    OperationType.NAVIGATE: "globe",
    OperationType.CLICK: "inspect",
    OperationType.FILL: "edit",
    OperationType.FILL_FORM: "checklist",
    OperationType.SELECT: "list-selection",
    OperationType.SUBMIT: "send",
    OperationType.SCROLL_DOWN: "arrow-down",
    OperationType.SCROLL_UP: "arrow-up",
    OperationType.WAIT_FOR: "watch",
    OperationType.BACK: "arrow-left",
    OperationType.SNAPSHOT: "device-camera",
    OperationType.HOVER: "target",
    OperationType.PRESS: "record-keys",
    OperationType.UPLOAD: "cloud-upload",
    OperationType.SWITCH_TAB: "multiple-windows",
    OperationType.EXPECT: "pass",
    OperationType.DRAG: "move",
    OperationType.TYPE: "terminal",
    OperationType.FORWARD: "arrow-right",
    OperationType.RELOAD: "refresh",
    OperationType.NEW_TAB: "add",
    OperationType.CLOSE_TAB: "close",
    OperationType.CHECK: "pass-filled",
    OperationType.UNCHECK: "circle-large",
    OperationType.WHEEL: "unfold",
    OperationType.KEY_DOWN: "fold-down",
    OperationType.KEY_UP: "fold-up",
    OperationType.RESIZE: "screen-full",
    OperationType.SET_HEADERS: "symbol-key",
    OperationType.UNREPEATABLE: "warning",
}
STATUS_ICONS = {
    StepStatus.DONE: ("check", "good"),
    StepStatus.FAILED: ("error", "error"),
    StepStatus.SKIPPED: ("debug-step-over", "muted"),
    StepStatus.IN_DOUBT: ("question", "warning"),
}
_DECISIONS = {"extract": "table", "follow": "link", "stop": "debug-stop"}


def operation_icon(kind: OperationType) -> QIcon:
    return theme.icon(_OPERATIONS.get(kind, "zap"), "muted")


def decision_icon(decision: Decision) -> QIcon:
    if isinstance(decision, Act):
        return operation_icon(decision.operation.type)
    return theme.icon(_DECISIONS[decision.kind], "muted")
