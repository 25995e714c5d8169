def command() -> None:
    """Fetch the local models now, and print their folder. Copy it to a machine with no internet."""
    from bot.app.settings import load_settings
    from knowledge.models.encoders import DEFAULT_EMBEDDER, ENGLISH_EMBEDDER, LocalEmbedder, Reranker
    from knowledge.models.files import cache_folder

    models = load_settings().models
    LocalEmbedder(models.embedder).load()
    LocalEmbedder(DEFAULT_EMBEDDER).load()  # It also tells questions from chatter.
    Reranker(models.reranker).load()
    Reranker(models.reranker).english.load()
    if models.embedder == DEFAULT_EMBEDDER and not models.embeddings:
        LocalEmbedder(ENGLISH_EMBEDDER).load()
    print(cache_folder())
