"""The page inside a FastAPI app, at /assistant/, and the same assistant behind a route of the app's own."""

import os

import uvicorn
from fastapi import FastAPI

from agent import Assistant, mount

app = FastAPI()
assistant = Assistant()


@app.get("/answer")
async def answer(message: str) -> dict[str, str]:
    return {"answer": (await assistant.aask(message)).answer}


mount(app, assistant, path="/assistant")

if __name__ == "__main__":
    with assistant:
        uvicorn.run(app, port=int(os.environ.get("PORT", "8000")))
