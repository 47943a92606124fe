#include "tool/device_index.hpp"

#include <utility>
#include <variant>

#include <plesio/flat_index.hpp>
#include <plesio/ivf_flat_index.hpp>
#include <plesio/ivf_pq_index.hpp>
#include "tool/transfers.hpp"

namespace plesio::tool {
namespace {

using AnyIndex = std::variant<FlatIndex<>, IvfPqIndex<>, IvfFlatIndex<>>;

AnyIndex load(const std::filesystem::path& path, IndexKind kind) {
  if (kind == IndexKind::flat) return FlatIndex<>::load(Execution(), path);
  if (kind == IndexKind::ivf_pq) return IvfPqIndex<>::load(Execution(), path);
  return IvfFlatIndex<>::load(Execution(), path);
}

}  // namespace

struct DeviceIndex::Holder {
  AnyIndex held;
};

DeviceIndex::DeviceIndex(const Device& /*device*/, const Cloud<float>& vectors,
                         const IndexSettings& settings, const ProgressCallback& progress) {
  const Execution exec;
  const auto fill = [&](auto index) {  // The library pages host memory to the device itself.
    index.train(exec, view_of(vectors), TrainOptions{.progress = progress});
    index.add(exec, view_of(vectors), AddOptions{.progress = progress});
    index_ = std::make_shared<Holder>(Holder{std::move(index)});
  };
  const auto dimensions = static_cast<std::int64_t>(vectors.dimensions);
  if (settings.subquantizers == 0) {
    fill(IvfFlatIndex<>(exec, dimensions, settings.lists, {settings.metric, settings.storage}));
  } else {
    fill(IvfPqIndex<>(exec, dimensions, settings.lists, settings.subquantizers,
                      {settings.bits, settings.metric}));
  }
}

DeviceIndex::DeviceIndex(const Device& /*device*/, const std::filesystem::path& path,
                         IndexKind kind)
    : index_(std::make_shared<Holder>(Holder{load(path, kind)})) {}

IndexFacts DeviceIndex::facts() const {
  IndexFacts facts = std::visit(
      [](const auto& index) {
        return IndexFacts{
            {.metric = index.metric()}, index.size(), static_cast<std::size_t>(index.dimensions())};
      },
      index_->held);
  if (const auto* codes = std::get_if<IvfPqIndex<>>(&index_->held)) {
    facts.lists = codes->lists();
    facts.subquantizers = codes->subquantizers();
    facts.bits = codes->bits();
  } else if (const auto* whole = std::get_if<IvfFlatIndex<>>(&index_->held)) {
    facts.lists = whole->lists();
    facts.storage = whole->storage();
  }
  return facts;
}

IndexAnswer DeviceIndex::search(const Cloud<float>& queries, std::size_t k,
                                std::size_t probes) const {
  const auto search_in = [&]<class Index>(const Index& index) {
    const auto wanted = static_cast<std::int64_t>(k);
    if constexpr (std::is_same_v<Index, FlatIndex<>>) {
      return index.search(Execution(), view_of(queries), wanted);
    } else {
      return index.search(Execution(), view_of(queries), wanted, static_cast<std::int64_t>(probes));
    }
  };
  const auto found = std::visit(search_in, index_->held);
  const bool has_scores = facts().metric != Metric::squared_l2;
  return {download(found.ids), download(has_scores ? found.scores : found.squared_distances),
          download(found.counts)};
}

std::size_t DeviceIndex::probes_for(const Cloud<float>& queries, std::size_t k,
                                    double recall) const {
  const auto& index = std::get<IvfFlatIndex<>>(index_->held);
  return index.probes_for(Execution(), view_of(queries), static_cast<std::int64_t>(k), recall)
      .value_or(index.lists());
}

void DeviceIndex::save(const std::filesystem::path& path, FileFormat format) const {
  std::visit(
      [&](const auto& index) { index.save(Execution(), path, SaveOptions{.format = format}); },
      index_->held);
}

}  // namespace plesio::tool
