import streamlit as st
from model import ask

history = st.session_state.setdefault("history", [])
for role, text in history:
    st.chat_message(role).write(text)
if message := st.chat_input():
    st.chat_message("user").write(message)
    reply = ask(message)
    st.chat_message("assistant").write(reply)
    history += [("user", message), ("assistant", reply)]
