"""`streamlit run ui_app.py` serves the workspace that AGRISEARCH_WORKSPACE names, as `agrisearch serve` does."""

import streamlit as st

from agrisearch.server import prepare

app = st.App(**prepare())
