# Shows Doxygen a header's comments, which are plain text.

# The comment that opens a header describes the file.
1s|^//+ |/// @file\n/// |
1,/^([^/]|$)/s,^//( |$),///\1,

# A header's name is no HTML tag.
/\/\/\//s,<(plesio[a-z_/]*\.h(pp)?)>,\1,g

# The shape of an array, as in `int* counts /*[query]*/`, describes that argument.
s,/\*(\[[^*]*\])\*/,/**< `\1` */,g
