"""The subject as a glTF mesh, to show where its impostor is too near."""
