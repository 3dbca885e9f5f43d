# Install rules and the CPack archive. Every path that is written down is relative, so an install can be moved.

include(GNUInstallDirs)
include(CMakePackageConfigHelpers)

file(RELATIVE_PATH include_from_config "${CMAKE_INSTALL_FULL_DATADIR}/cmake/clwrap" "${CMAKE_INSTALL_FULL_INCLUDEDIR}")
file(RELATIVE_PATH include_from_pkgconfig "${CMAKE_INSTALL_FULL_DATADIR}/pkgconfig" "${CMAKE_INSTALL_FULL_INCLUDEDIR}")
if(CLWRAP_NO_TOOLS)
    set(installed_without_tools 1)
    set(tools_flag " -DCLWRAP_NO_TOOLS")
else()
    set(installed_without_tools 0)
    set(tools_flag "")
endif()
configure_file(cmake/clwrapConfig.cmake.in package/clwrapConfig.cmake @ONLY)
if(APPLE)
    set(opencl_link_flags "-framework OpenCL")
else()
    set(opencl_link_flags -lOpenCL)
endif()
configure_file(cmake/clwrap.pc.in package/clwrap.pc @ONLY)
# Later releases keep all of the interface, so any of them satisfies a request.
write_basic_package_version_file(package/clwrapConfigVersion.cmake COMPATIBILITY AnyNewerVersion ARCH_INDEPENDENT)

install(DIRECTORY include/clwrap DESTINATION "${CMAKE_INSTALL_INCLUDEDIR}")
install(FILES "${PROJECT_BINARY_DIR}/package/clwrapConfig.cmake" "${PROJECT_BINARY_DIR}/package/clwrapConfigVersion.cmake"
              cmake/clwrapTargets.cmake cmake/clwrapCompiled.cmake cmake/clwrapEmbed.cmake cmake/embed_kernels.cmake
        DESTINATION "${CMAKE_INSTALL_DATADIR}/cmake/clwrap")
install(FILES "${PROJECT_BINARY_DIR}/package/clwrap.pc" DESTINATION "${CMAKE_INSTALL_DATADIR}/pkgconfig")
install(FILES cmake/clwrap_gdb.py DESTINATION "${CMAKE_INSTALL_DATADIR}/clwrap")
install(FILES LICENSE DESTINATION "${CMAKE_INSTALL_DATADIR}/doc/clwrap")

if(PROJECT_IS_TOP_LEVEL)
    set(CPACK_GENERATOR TGZ)
    set(CPACK_PACKAGE_FILE_NAME "clwrap-${PROJECT_VERSION}")
    include(CPack)
endif()
