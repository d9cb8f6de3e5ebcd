file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.cpp)
file(GLOB kernels CONFIGURE_DEPENDS simd/*_kernels.cpp)
list(REMOVE_ITEM sources ${kernels})

add_library(logcov STATIC ${sources})
add_library(logcov::logcov ALIAS logcov)
target_compile_features(logcov PUBLIC cxx_std_17)
target_include_directories(logcov PUBLIC $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/cpp>)
target_link_libraries(logcov PUBLIC Eigen3::Eigen Threads::Threads)
target_compile_definitions(logcov PRIVATE EIGEN_MPL2_ONLY)
if(CMAKE_SIZEOF_VOID_P EQUAL 8)
  # A program compiled for wider vectors must still allocate matrices as the library does.
  target_compile_definitions(logcov PUBLIC EIGEN_MAX_ALIGN_BYTES=16 EIGEN_MALLOC_ALREADY_ALIGNED=1)
endif()

# GCC would turn their shortest loops into calls of memcpy and memset, which cost 5% of the time.
set_source_files_properties(
  simd/cholesky_kernels.cpp simd/product_kernels.cpp simd/tridiagonal_kernels.cpp
  PROPERTIES COMPILE_OPTIONS $<$<CXX_COMPILER_ID:GNU>:-fno-tree-loop-distribute-patterns>)

# Compiles every kernel once more, for one instruction set. See simd/lanes.hpp.
function(add_kernels isa vector_bytes)
  add_library(logcov_${isa} OBJECT ${kernels})
  target_include_directories(logcov_${isa} PRIVATE ${PROJECT_SOURCE_DIR}/cpp)
  target_compile_definitions(logcov_${isa} PRIVATE LOGCOV_ISA=${isa} LOGCOV_BYTES=${vector_bytes})
  list(TRANSFORM ARGN PREPEND "${gnu_flag}" OUTPUT_VARIABLE flags)
  target_compile_options(logcov_${isa} PRIVATE ${flags})
  target_sources(logcov PRIVATE $<TARGET_OBJECTS:logcov_${isa}>)
endfunction()

include(CheckCXXSymbolExists)
check_cxx_symbol_exists(__x86_64__ "" LOGCOV_TARGET_X86_64)
check_cxx_symbol_exists(__aarch64__ "" LOGCOV_TARGET_ARM64)
add_kernels(plain 0 -fno-tree-vectorize)
if(LOGCOV_TARGET_X86_64)
  add_kernels(sse2 16)
  add_kernels(avx2 32 -mavx2 -mfma -mbmi -mbmi2 -mpopcnt -ffp-contract=fast)
  if(MSVC)
    # __builtin_cpu_supports lives in Clang's run-time library, which Windows links only if asked.
    execute_process(
      COMMAND ${CMAKE_CXX_COMPILER} /clang:--rtlib=compiler-rt /clang:-print-libgcc-file-name
      OUTPUT_VARIABLE builtins OUTPUT_STRIP_TRAILING_WHITESPACE COMMAND_ERROR_IS_FATAL ANY)
    file(TO_CMAKE_PATH "${builtins}" builtins)
    target_link_libraries(logcov PRIVATE ${builtins})
  endif()
elseif(LOGCOV_TARGET_ARM64)
  add_kernels(neon 16 -ffp-contract=fast)
endif()

include(GNUInstallDirs)
include(CMakePackageConfigHelpers)
set(package_folder ${CMAKE_INSTALL_LIBDIR}/cmake/logcov)
configure_file(logcovConfig.cmake.in logcovConfig.cmake @ONLY)
write_basic_package_version_file(logcovConfigVersion.cmake COMPATIBILITY SameMajorVersion)

set(CMAKE_INSTALL_DEFAULT_COMPONENT_NAME core)
install(TARGETS logcov EXPORT logcovTargets INCLUDES DESTINATION ${CMAKE_INSTALL_INCLUDEDIR})
install(DIRECTORY ./ DESTINATION ${CMAKE_INSTALL_INCLUDEDIR}/logcov FILES_MATCHING PATTERN *.hpp)
install(EXPORT logcovTargets NAMESPACE logcov:: DESTINATION ${package_folder})
install(FILES ${CMAKE_CURRENT_BINARY_DIR}/logcovConfig.cmake
              ${CMAKE_CURRENT_BINARY_DIR}/logcovConfigVersion.cmake DESTINATION ${package_folder})
