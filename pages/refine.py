"""Refine: people correct joint parses, and their answers merge into gold."""

import streamlit as st

from vlparse_app.refine import refinements
from vlparse_app.refine.annotator import Annotator
from vlparse_app.refine.instructions import instructions
from vlparse_app.shell import single_clicks, widgets
from vlparse_app.shell.relinking import offer_relinking

single_clicks.guard()
panel = st.sidebar.container(gap="xsmall")
refinement = refinements.pick_refinement()
if refinement is None:
    st.subheader("Turn parses into gold", anchor=False)
    st.markdown("People correct each caption's tree, boxes and scene graph. Their answers merge by majority.")
    with st.container(border=True, width=420):
        refinements.start_form()
    st.markdown("Or start from a dataset or a file of parses:")
    st.code("vlparse annotate start SOURCE --output refinements/NAME", "bash", width="content")
    st.stop()

offer_relinking(refinement)
name = refinements.pick_annotator(refinement)
with st.sidebar.expander("Start another"):
    refinements.start_form()
heading = st.container(horizontal=True, horizontal_alignment="distribute", vertical_alignment="center")
task = widgets.pick_view(heading, ("Instructions", "Correct", "Settle", "Results"), "task", label="Task")

if task == "Instructions":
    heading.markdown(
        f"When you have read this, {'' if name else 'give your name and '}choose **Correct**.", width="content"
    )
    instructions()
elif task == "Results":
    refinements.show_results(refinement, panel)
elif name is None:
    st.info("Give your name in the sidebar. Your answers are saved under it.")
elif task == "Correct":
    Annotator(refinement, name, heading, panel).correct()
else:
    Annotator(refinement, name, heading, panel).settle()
