#include "runtime/cuda/device.hpp"
#include "vectors/uploader.hpp"

namespace plesio::detail::vectors {
namespace {

class CudaCopyStream final : public CopyStream {
 public:
  CudaCopyStream(const CudaDevice& device, size_t bytes) : device_(device) {
    void* memory = nullptr;
    device.check(cudaMallocHost(&memory, bytes), "allocating pinned memory");
    pinned_.reset(memory);
    cudaStream_t stream = nullptr;
    device.check(cudaStreamCreateWithFlags(&stream, cudaStreamNonBlocking), "creating a stream");
    stream_.reset(stream);
  }

  std::byte* pinned() const override { return static_cast<std::byte*>(pinned_.get()); }

  void start(void* to, const std::byte* from, size_t bytes) const override {
    device_.check(cudaMemcpyAsync(to, from, bytes, cudaMemcpyHostToDevice, stream_.get()),
                  "uploading");
  }

  void finish() const override { device_.check(cudaStreamSynchronize(stream_.get()), "uploading"); }

 private:
  const CudaDevice& device_;
  std::unique_ptr<void, cudaError_t (*)(void*)> pinned_{nullptr, cudaFreeHost};
  std::unique_ptr<CUstream_st, cudaError_t (*)(cudaStream_t)> stream_{nullptr, cudaStreamDestroy};
};

}  // namespace

std::unique_ptr<CopyStream> make_copy_stream(const CudaDevice& device, size_t bytes) {
  return std::make_unique<CudaCopyStream>(device, bytes);
}

}  // namespace plesio::detail::vectors
