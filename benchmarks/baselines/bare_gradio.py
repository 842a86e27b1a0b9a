"""The least Gradio app. With `LOAD_PARTS` set it first loads Chroma and the encoder, and uses each once."""

import os

import gradio as gr

if os.environ.get("LOAD_PARTS"):
    import chromadb
    from sentence_transformers import SentenceTransformer

    encoder = SentenceTransformer(os.environ["LOAD_PARTS"], device="cpu")
    client = chromadb.PersistentClient("chroma", chromadb.Settings(anonymized_telemetry=False))
    passages = client.get_or_create_collection("passages", embedding_function=None)
    passages.upsert(["one"], encoder.encode(["a passage"]))
    passages.query(encoder.encode(["a question"]), n_results=1)

with gr.Blocks(analytics_enabled=False) as blocks:
    gr.Textbox()
blocks.launch()
