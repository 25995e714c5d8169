"""How people write, with English and Japanese side by side. Unless it says otherwise, a reader takes folded text."""
