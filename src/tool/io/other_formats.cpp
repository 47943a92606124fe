#include "tool/io/other_formats.hpp"

#include <regex>
#include <vector>

#include "tool/io/error.hpp"
#include "tool/io/lines.hpp"

namespace plesio::io {
namespace {

struct Format {
  std::string_view name;
  std::string_view extension;
  const char* line_start;  // A regular expression that only this format's lines begin with.
};

constexpr Format formats[] = {
    {"an OFF mesh", ".off", R"((ST)?C?N?4?n?OFF\s*(\d+\s+\d+\s+\d+\s*)?(#|$))"},
    {"an OBJ mesh", ".obj", R"(mtllib\s|v(\s+[-+]?[.\d]\S*){3})"},
    {"an STL mesh", ".stl", R"(\s*facet normal\s)"},
    {"a VTK file", ".vtk", R"(# vtk DataFile|\s*<VTKFile)"},
    {"a PCD point cloud", ".pcd", R"(# \.PCD |DATA (ascii|binary))"},
    {"a LAS point cloud", ".las", "LASF"},
    {"a Matrix Market file", ".mtx", "%%MatrixMarket"},
    {"an Esri grid", "", R"((ncols|NCOLS)\s+\d+\s*$)"},
    {"a GRO structure", ".gro", R"([ \d]{4}\d[A-Za-z].{9}[ \d]{4}\d( *-?\d+\.\d{3,}){3})"},
    {"a PDB structure", ".pdb",
     R"((ATOM  |HETATM)[ \d]{4}\d .{18}[- \d]{4}\.\d{3}|CRYST1 |HEADER {4})"},
    {"a CIF structure", ".cif", R"(_cell[._]length_a\s|_atom_site[._])"},
    {"an MDL molecule", ".sdf", R"([ \d]{6}.* V[23]000\s*$)"},
    {"a MOL2 molecule", ".mol2", "@<TRIPOS>"},
    {"a VASP structure", ".vasp", R"((Direct|Selective dynamics)\s*$)"},
    {"a LAMMPS dump", ".lammpstrj", "ITEM: [A-Z]{4}"},
    {"a LAMMPS data file", ".lmp", R"(\s*\S+\s+\S+\s+xlo\s+xhi)"},
};

[[noreturn]] void refuse(const Format& format) {
  throw FormatError(concat("this is ", format.name, "; convert it, since ", formats_read));
}

}  // namespace

void refuse_other_format(std::string_view bytes, std::string_view extension) {
  constexpr std::size_t lines_searched = 100;
  constexpr std::size_t longest = 120;  // std::regex recurses once for each character.
  for (const Format& format : formats) {
    if (!extension.empty() && extension == format.extension) refuse(format);
  }

  static const std::vector<std::regex> patterns = [] {
    std::vector<std::regex> compiled;
    for (const Format& format : formats) compiled.emplace_back(format.line_start);
    return compiled;
  }();
  LineReader lines(bytes);
  for (auto line = lines.next(); line && line->number <= lines_searched; line = lines.next()) {
    const std::string_view start = line->text.substr(0, longest);
    for (std::size_t i = 0; i < patterns.size(); ++i) {
      constexpr auto at_start = std::regex_constants::match_continuous;
      if (std::regex_search(start.begin(), start.end(), patterns[i], at_start)) refuse(formats[i]);
    }
  }
}

}  // namespace plesio::io
