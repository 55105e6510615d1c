"""Opens the backends that the settings name, and keeps a store from being started without those that it needs."""
