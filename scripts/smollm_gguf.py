"""Download a SmolLM2 model and write it as an 8-bit GGUF file for llama.cpp.

Usage: smollm_gguf.py MODEL REVISION OUTPUT
"""

import json
import sys
from pathlib import Path
from typing import Any

import gguf
import numpy as np
import numpy.typing as npt
import safetensors
from huggingface_hub import hf_hub_download

Matrix = npt.NDArray[np.float32]


def add_settings(writer: gguf.GGUFWriter, config: dict[str, Any]) -> None:
    writer.add_file_type(gguf.LlamaFileType.MOSTLY_Q8_0)
    writer.add_block_count(config["num_hidden_layers"])
    writer.add_context_length(config["max_position_embeddings"])
    writer.add_embedding_length(config["hidden_size"])
    writer.add_feed_forward_length(config["intermediate_size"])
    writer.add_head_count(config["num_attention_heads"])
    writer.add_head_count_kv(config["num_key_value_heads"])
    writer.add_layer_norm_rms_eps(config["rms_norm_eps"])
    writer.add_rope_freq_base(config["rope_theta"])
    writer.add_bos_token_id(config["bos_token_id"])
    writer.add_eos_token_id(config["eos_token_id"])


def add_tokenizer(writer: gguf.GGUFWriter, tokenizer: dict[str, Any], chat_template: str) -> None:
    ids = tokenizer["model"]["vocab"]
    special = {token["content"] for token in tokenizer["added_tokens"]}
    tokens = sorted(ids, key=ids.get)
    writer.add_tokenizer_model("gpt2")
    writer.add_tokenizer_pre("smollm")
    writer.add_token_list(tokens)
    writer.add_token_types([gguf.TokenType.CONTROL if t in special else gguf.TokenType.NORMAL for t in tokens])
    writer.add_token_merges(tokenizer["model"]["merges"])
    writer.add_add_bos_token(False)
    writer.add_chat_template(chat_template)


def widen(stored: dict[str, Any]) -> Matrix:
    """NumPy has no bfloat16, which is the top half of a float32."""
    if stored["dtype"] != "BF16":
        sys.exit(f"want bfloat16 weights, found {stored['dtype']}")
    bits = np.frombuffer(stored["data"], np.uint16).astype(np.uint32) << 16
    return bits.view(np.float32).reshape(stored["shape"])


def pair_rotary_rows(weight: Matrix, heads: int) -> Matrix:
    """transformers rotates row i of a head with row i + half, and llama.cpp neighbouring rows."""
    return weight.reshape(heads, 2, -1, weight.shape[1]).swapaxes(1, 2).reshape(weight.shape)


def add_weights(writer: gguf.GGUFWriter, content: bytes, config: dict[str, Any]) -> None:
    names = gguf.get_tensor_name_map(gguf.MODEL_ARCH.LLAMA, config["num_hidden_layers"])
    eight_bit = gguf.GGMLQuantizationType.Q8_0
    for name, stored in sorted(safetensors.deserialize(content)):
        weight = widen(stored)
        if name.endswith("q_proj.weight"):
            weight = pair_rotary_rows(weight, config["num_attention_heads"])
        elif name.endswith("k_proj.weight"):
            weight = pair_rotary_rows(weight, config["num_key_value_heads"])
        target = names.get_name(name, try_suffixes=(".weight",))
        if weight.ndim == 1:
            writer.add_tensor(target, weight)
        else:
            writer.add_tensor(target, gguf.quantize(weight, eight_bit), raw_dtype=eight_bit)


def main(model: str, revision: str, output: str) -> None:
    def fetch(name: str) -> bytes:
        return Path(hf_hub_download(model, name, revision=revision)).read_bytes()

    config = json.loads(fetch("config.json"))
    partial = Path(output + ".partial")
    writer = gguf.GGUFWriter(partial, "llama")
    writer.add_name(model)
    add_settings(writer, config)
    add_tokenizer(
        writer, json.loads(fetch("tokenizer.json")), json.loads(fetch("tokenizer_config.json"))["chat_template"]
    )
    add_weights(writer, fetch("model.safetensors"), config)
    writer.write_header_to_file()
    writer.write_kv_data_to_file()
    writer.write_tensors_to_file()
    writer.close()
    partial.replace(output)


if __name__ == "__main__":
    main(*sys.argv[1:])
