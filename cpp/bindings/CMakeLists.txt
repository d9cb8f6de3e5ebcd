find_package(Python REQUIRED COMPONENTS Interpreter Development.Module)
find_package(pybind11 CONFIG REQUIRED)

file(GLOB sources CONFIGURE_DEPENDS *.cpp)
pybind11_add_module(_core NO_EXTRAS ${sources})
target_link_libraries(_core PRIVATE logcov::logcov)
install(TARGETS _core DESTINATION logcov/_core COMPONENT python)

if(SKBUILD)
  # pip compiles every file anyway, and each spends most of its time on pybind11's headers.
  set_target_properties(_core PROPERTIES UNITY_BUILD ON UNITY_BUILD_BATCH_SIZE 0)
endif()
