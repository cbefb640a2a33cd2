# Most of what a test costs to compile or lint is headers and template instances that its neighbours use too.
# A merged unit includes several source files, each inside a namespace of its own, and pays for those once.
#
# As a script, prints the units and the files left alone:
#   cmake -DPREFIX=folder/name -DSUFFIX=.cpp -DSOURCES="a.cpp;b.cpp" -P merge_sources.cmake
cmake_minimum_required(VERSION 3.25)

# Sets `result` to whether a file means the same inside a namespace, and leaves the next file undisturbed.
function(fancy_can_merge result source)
  set(needs_own_unit
    "# *(define|pragma) " "(int main|[^ /].* operator (new|delete)|extern )" "template (<>|[a-z])"
    "(struct|class) [a-z_]+::" "[a-z][^(=]* fancy::[a-z_:]+\\("
    "namespace (fancy|std|doctest|thrust|cuda)[ :]"
    " *namespace [a-z_]+ =") # clang-tidy looks for unused aliases in the main file only
  list(JOIN needs_own_unit "|" pattern)
  file(STRINGS ${source} found REGEX "^(${pattern})")
  string(COMPARE EQUAL "${found}" "" mergeable)
  set(${result} ${mergeable} PARENT_SCOPE)
endfunction()

function(fancy_write_merged_unit unit)
  set(headers "")
  set(bodies "")
  set(number 0)
  foreach(source IN LISTS ARGN)
    # Headers are included first, outside the namespaces; their guards make the file's own lines do nothing.
    cmake_path(GET source PARENT_PATH folder)
    file(STRINGS ${source} directives REGEX "^# *(include|if|elif|else|endif)")
    foreach(line IN LISTS directives)
      if(line MATCHES "include \"([^\"]+)\"")
        if(EXISTS ${folder}/${CMAKE_MATCH_1})
          set(line "#include \"${folder}/${CMAKE_MATCH_1}\"")
        endif()
      endif()
      string(APPEND headers "${line}\n")
    endforeach()

    math(EXPR number "${number} + 1")
    string(APPEND bodies "namespace file_${number} {\n")
    # A namespace that the file reopens is a new one here, which must see the real one and its parents.
    file(STRINGS ${source} reopened REGEX "^namespace [a-z_:]+ {" LIMIT_COUNT 1)
    string(REGEX REPLACE "^namespace ([a-z_:]+) {.*" "\\1" reopened "${reopened}")
    while(reopened)
      string(APPEND headers "namespace ${reopened} {}\n")
      string(APPEND bodies "namespace ${reopened} { using namespace ::${reopened}; }\n")
      string(REGEX REPLACE "(::)?[a-z_]+$" "" reopened ${reopened})
    endwhile()
    string(APPEND bodies "#include \"${source}\"\n}\n")
  endforeach()
  file(CONFIGURE OUTPUT ${unit} CONTENT "// NOLINTBEGIN\n@headers@@bodies@// NOLINTEND\n" @ONLY)
endfunction()

# fancy_merge_sources(<units> <prefix> <suffix> <source>...): writes <prefix>_1<suffix>, <prefix>_2<suffix>...
# and lists them in `units`. Neighbours in the list share a unit. Paths are absolute.
function(fancy_merge_sources units prefix suffix)
  set(most_files 12) # Larger units gain little, take gigabytes, and leave cores idle.
  list(LENGTH ARGN files)
  math(EXPR count "(${files} + ${most_files} - 1) / ${most_files}")
  set(written "")
  set(first 0)
  while(first LESS files)
    list(LENGTH written done)
    math(EXPR number "${done} + 1")
    math(EXPR length "${files} * ${number} / ${count} - ${first}")
    list(SUBLIST ARGN ${first} ${length} sources)
    fancy_write_merged_unit(${prefix}_${number}${suffix} ${sources})
    list(APPEND written ${prefix}_${number}${suffix})
    math(EXPR first "${first} + ${length}")
  endwhile()
  set(${units} ${written} PARENT_SCOPE)
endfunction()

if(CMAKE_SCRIPT_MODE_FILE)
  set(to_merge "")
  set(alone "")
  foreach(source IN LISTS SOURCES)
    cmake_path(ABSOLUTE_PATH source)
    fancy_can_merge(mergeable ${source})
    if(mergeable)
      list(APPEND to_merge ${source})
    else()
      list(APPEND alone ${source})
    endif()
  endforeach()
  fancy_merge_sources(units ${PREFIX} ${SUFFIX} ${to_merge})
  foreach(unit IN LISTS units alone)
    execute_process(COMMAND ${CMAKE_COMMAND} -E echo ${unit})
  endforeach()
endif()
