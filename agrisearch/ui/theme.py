"""Streamlit's options for the pages' look. `serve` applies them."""

from typing import Any

_FONT = '"PingFang SC", "Microsoft YaHei", "Noto Sans CJK SC", "Noto Sans SC", system-ui, sans-serif'

STREAMLIT_OPTIONS: dict[str, Any] = {
    "theme.base": "light",
    "theme.primaryColor": "#1f7a45",
    "theme.backgroundColor": "#ffffff",
    "theme.secondaryBackgroundColor": "#f3f6f1",
    "theme.textColor": "#1d2620",
    "theme.linkColor": "#17663a",
    "theme.borderColor": "#dde4da",
    "theme.font": _FONT,
    "theme.baseRadius": "0.5rem",
    "theme.showWidgetBorder": True,
    "client.toolbarMode": "minimal",
}
