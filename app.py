"""The dashboard's router. Run it with ``streamlit run app.py``, or ``divcore``."""

from divcore.ui.navigation import route

route()
