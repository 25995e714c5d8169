from alembic import context

context.configure(render_as_batch=True, **context.config.attributes)
context.run_migrations()
