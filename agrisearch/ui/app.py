"""The script that Streamlit runs."""

import streamlit as st


def main() -> None:
    st.title("agrisearch")


if __name__ == "__main__":
    main()
