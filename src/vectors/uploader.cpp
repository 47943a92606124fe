#include "vectors/uploader.hpp"

#include <cstring>
#include <vector>

#include "vectors/tuning.hpp"

namespace plesio::detail::vectors {
namespace {

int64_t chunk_rows(const Matrix& source, size_t value_bytes) {
  const auto row_bytes = static_cast<int64_t>(source.columns * value_bytes);
  return clamp<int64_t>(tuning::upload_chunk_bytes / row_bytes, 1, source.rows);
}

template <class Word>
void pack_words(const Matrix& source, RowRange rows, std::byte* to) {
  for (int32_t row = rows.begin; row < rows.end; ++row) {
    const int64_t run = source.column_stride == 1 ? source.columns : 1;
    for (int64_t c = 0; c < source.columns; c += run, to += run * sizeof(Word)) {
      std::memcpy(to, &source.at<const Word>(row, c), run * sizeof(Word));
    }
  }
}

void pack(const Matrix& source, size_t value_bytes, RowRange rows, std::byte* to) {
  switch (value_bytes) {
    case 2: return pack_words<std::uint16_t>(source, rows, to);
    case 4: return pack_words<uint32_t>(source, rows, to);
    default: return pack_words<uint64_t>(source, rows, to);
  }
}

}  // namespace

size_t pinned_bytes(const Matrix& source, size_t value_bytes) {
  const int64_t chunk = chunk_rows(source, value_bytes);
  return source.rows <= 4 * chunk ? 0 : 2 * chunk * source.columns * value_bytes;
}

void upload_rows(const Device& device, const CopyStream* stream, const Matrix& source,
                 size_t value_bytes, RowRange rows, void* to) {
  const size_t row_bytes = source.columns * value_bytes;
  const int64_t chunk = chunk_rows(source, value_bytes);
  std::vector<std::byte> pageable(stream == nullptr ? chunk * row_bytes : 0);
  for (int64_t done = 0; done < rows.size(); done += chunk) {
    const RowRange part = rows.slice(done, chunk);
    void* target = static_cast<std::byte*>(to) + done * row_bytes;
    if (stream == nullptr) {
      pack(source, value_bytes, part, pageable.data());
      device.upload(target, pageable.data(), part.size() * row_bytes);
    } else {
      std::byte* half = stream->pinned() + done / chunk % 2 * chunk * row_bytes;
      pack(source, value_bytes, part, half);
      stream->finish();
      stream->start(target, half, part.size() * row_bytes);
    }
  }
  if (stream != nullptr) stream->finish();
}

}  // namespace plesio::detail::vectors
