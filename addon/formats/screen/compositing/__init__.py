"""Points and corner pins for After Effects, Nuke and Fusion."""
