return lean * FromPivot.z;
