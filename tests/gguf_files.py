"""Writes a checkpoint as the GGUF file that llama.cpp's converter would, vocabulary included."""

import json

import gguf
import transformers

Type = gguf.GGMLQuantizationType


def save_gguf(source, file, kind=Type.Q4_0, architecture=None):
    module = transformers.AutoModelForCausalLM.from_pretrained(source)
    config = module.config
    head_size = getattr(config, "head_dim", None) or config.hidden_size // config.num_attention_heads
    writer = gguf.GGUFWriter(file, architecture or config.model_type)
    writer.add_context_length(config.max_position_embeddings)
    writer.add_block_count(config.num_hidden_layers)
    writer.add_embedding_length(config.hidden_size)
    writer.add_feed_forward_length(config.intermediate_size)
    writer.add_head_count(config.num_attention_heads)
    writer.add_head_count_kv(config.num_key_value_heads)
    writer.add_key_length(head_size)
    writer.add_value_length(head_size)
    writer.add_rope_freq_base(config.rope_parameters["rope_theta"])
    writer.add_layer_norm_rms_eps(config.rms_norm_eps)
    add_vocabulary(writer, transformers.AutoTokenizer.from_pretrained(source))

    names = gguf.get_tensor_name_map(gguf.MODEL_ARCH.QWEN3, config.num_hidden_layers)
    for name, tensor in module.named_parameters():
        tensor = tensor.detach().float()
        if config.model_type in ("llama", "smollm3") and ("q_proj" in name or "k_proj" in name):
            tensor = tensor.reshape(-1, 2, head_size // 2, tensor.shape[1]).transpose(1, 2).reshape(tensor.shape)
        stored_as = Type.F32 if tensor.ndim == 1 else kind if "layers" in name else Type.Q8_0
        stored = gguf.quantize(tensor.numpy(), stored_as)
        writer.add_tensor(names.get_name(name, (".weight", ".bias")), stored, raw_dtype=stored_as)
    writer.write_header_to_file()
    writer.write_kv_data_to_file()
    writer.write_tensors_to_file()
    writer.close()
    return str(file)


def add_vocabulary(writer, tokenizer):
    tokens = tokenizer.convert_ids_to_tokens(list(range(len(tokenizer))))
    added = tokenizer.added_tokens_decoder
    kinds = [gguf.TokenType.CONTROL if index in added else gguf.TokenType.NORMAL for index in range(len(tokens))]
    merges = json.loads(tokenizer.backend_tokenizer.to_str())["model"]["merges"]
    writer.add_tokenizer_model("gpt2")
    writer.add_tokenizer_pre("gpt-2")
    writer.add_token_list(tokens)
    writer.add_token_types(kinds)
    writer.add_token_merges([" ".join(pair) for pair in merges])
    writer.add_eos_token_id(tokenizer.eos_token_id)
    writer.add_chat_template(tokenizer.chat_template)
