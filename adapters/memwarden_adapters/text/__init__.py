"""The one text analyser and ranking that the built-in adapters share."""
