# The CUDA backend.
target_sources(rabbet PRIVATE gpu/absent.cpp)
