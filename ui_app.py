"""`streamlit run ui_app.py` serves the workspace in AGRISEARCH_WORKSPACE, as `agrisearch serve` does."""

import streamlit as st

from agrisearch.server import prepare

app = st.App(**prepare())
