"""The least Gradio app. With `LOAD_PARTS` set it first loads Chroma and those models, and uses each once."""

import os

import gradio as gr

if os.environ.get("LOAD_PARTS"):
    import chromadb
    from sentence_transformers import CrossEncoder, SentenceTransformer

    name, *others = os.environ["LOAD_PARTS"].split()
    encoder = SentenceTransformer(name, device="cpu", model_kwargs={"dtype": "float32"})
    rerankers = [CrossEncoder(name, device="cpu") for name in others]
    for reranker in rerankers:
        reranker.predict([("a question", "a passage")])
    client = chromadb.PersistentClient("chroma", chromadb.Settings(anonymized_telemetry=False))
    passages = client.get_or_create_collection("passages", embedding_function=None)
    passages.upsert(["one"], encoder.encode(["a passage"]))
    passages.query(encoder.encode(["a question"]), n_results=1)

with gr.Blocks(analytics_enabled=False) as blocks:
    gr.Textbox()
blocks.launch()
