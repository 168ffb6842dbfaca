"""Plotly, pydeck and pyvis figures. Nothing here knows Streamlit."""
