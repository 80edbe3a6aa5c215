"""Tiny models with random weights, of the real architectures, made with no network."""

import torch
import transformers as hf
from tokenizers import Tokenizer, decoders, models, pre_tokenizers, processors, trainers

from samples import LONG_TELLING, QUIZ, STORIES

LIMIT = 128
SPECIALS = ["<pad>", "</s>", "<unk>", "<s>", *(f"<extra_id_{number}>" for number in range(4))]
NLI = {0: "contradiction", 1: "entailment", 2: "neutral"}
CHAT = "{% for m in messages %}<s>{{ m.role }}: {{ m.content }}</s>{% endfor %}<s>assistant:"
NO_SYSTEM_TURN = "{% if messages[0].role == 'system' %}{{ raise_exception('No system role') }}{% endif %}"
CHAT_FORMATS = {"llama": CHAT, "llama16": CHAT, "qwen": CHAT, "phi": CHAT, "gemma": NO_SYSTEM_TURN + CHAT}


def tokenizer(family, limit):
    core = Tokenizer(models.BPE(unk_token="<unk>"))
    core.pre_tokenizer, core.decoder = pre_tokenizers.ByteLevel(add_prefix_space=False), decoders.ByteLevel()
    alphabet = pre_tokenizers.ByteLevel.alphabet()
    trainer = trainers.BpeTrainer(
        vocab_size=700, special_tokens=SPECIALS, initial_alphabet=alphabet, show_progress=False
    )
    core.train_from_iterator(
        [*STORIES.values(), LONG_TELLING, *(row[1] for row in QUIZ), "question: context:"], trainer
    )
    if family in ("t5", "flan", "ul2", "bart", "roberta", "nli", "deberta", "bert"):
        single = "<s> $A </s>" if family in ("roberta", "nli", "deberta", "bert") else "$A </s>"
        core.post_processor = processors.TemplateProcessing(single, f"{single} $B </s>", [("</s>", 1), ("<s>", 3)])
    names = {"pad_token": "<pad>", "eos_token": "</s>", "unk_token": "<unk>", "bos_token": "<s>"}
    chat = CHAT_FORMATS.get(family)
    return hf.PreTrainedTokenizerFast(tokenizer_object=core, model_max_length=limit, chat_template=chat, **names)


def save_tiny(family, folder, limit=LIMIT):
    words = tokenizer(family, limit)
    ids = {"vocab_size": len(words), "pad_token_id": 0, "eos_token_id": 1}
    t5 = {**ids, "d_model": 32, "d_kv": 8, "d_ff": 64, "num_layers": 2, "num_heads": 4, "decoder_start_token_id": 0}
    layers = {
        **ids,
        "bos_token_id": 3,
        "hidden_size": 32,
        "num_hidden_layers": 2,
        "num_attention_heads": 4,
        "initializer_range": 0.3,
    }
    grouped = {**layers, "intermediate_size": 64, "num_key_value_heads": 2}
    halves = {"layers": 1, "attention_heads": 4, "ffn_dim": 64}
    bart = {f"{half}_{key}": value for half in ("encoder", "decoder") for key, value in halves.items()}
    bart |= {**ids, "d_model": 32, "bos_token_id": 3, "decoder_start_token_id": 1, "forced_eos_token_id": None}
    torch.manual_seed(0)
    module = {
        "t5": lambda: hf.T5ForConditionalGeneration(hf.T5Config(**t5, initializer_factor=3.0)),
        "flan": lambda: hf.T5ForConditionalGeneration(hf.T5Config(**t5, feed_forward_proj="gated-gelu")),
        "ul2": lambda: hf.T5ForConditionalGeneration(hf.T5Config(**t5 | {"d_kv": 16}, feed_forward_proj="gated-silu")),
        "bart": lambda: hf.BartForConditionalGeneration(hf.BartConfig(**bart)),
        "llama16": lambda: hf.LlamaForCausalLM(hf.LlamaConfig(**layers, intermediate_size=64)).bfloat16(),
        "smol16": lambda: hf.SmolLM3ForCausalLM(hf.SmolLM3Config(**grouped, no_rope_layer_interval=2)).bfloat16(),
        "nli": lambda: hf.RobertaForSequenceClassification(
            hf.RobertaConfig(**layers, intermediate_size=64, id2label=NLI)
        ),
        "deberta": lambda: hf.DebertaV2ForSequenceClassification(
            hf.DebertaV2Config(**layers, intermediate_size=64, pooler_hidden_size=32, id2label=NLI)
        ),
        "gpt2": lambda: hf.GPT2LMHeadModel(hf.GPT2Config(**layers)),
        "llama": lambda: hf.LlamaForCausalLM(hf.LlamaConfig(**layers, intermediate_size=64)),
        "qwen": lambda: hf.Qwen3ForCausalLM(hf.Qwen3Config(**grouped, head_dim=8)),
        "phi": lambda: hf.Phi3ForCausalLM(hf.Phi3Config(**grouped)),
        "gemma": lambda: gemma(grouped),
        "roberta": lambda: hf.RobertaForQuestionAnswering(hf.RobertaConfig(**layers, intermediate_size=64)),
        "bert": lambda: hf.BertModel(hf.BertConfig(**layers, intermediate_size=64)),
    }[family]()
    module.save_pretrained(folder)
    words.save_pretrained(folder)
    return folder


def gemma(layers):
    """Gemma 3 as its larger checkpoints are: the language model nested beside a vision tower, with a sliding window."""
    windows = {"sliding_window": 4, "layer_types": ["sliding_attention", "full_attention"]}
    text = layers | windows | {"head_dim": 8, "max_position_embeddings": 100}
    vision = {"hidden_size": 8, "intermediate_size": 8, "num_hidden_layers": 1, "num_attention_heads": 1}
    config = hf.Gemma3Config(
        text_config=text, vision_config=vision | {"image_size": 8, "patch_size": 4}, mm_tokens_per_image=4
    )
    return hf.Gemma3ForConditionalGeneration(config)


def save_adapter(base, folder, config=None):
    """A random adapter that changes the model's answers. By default a LoRA for a T5."""
    from peft import LoraConfig, get_peft_model

    torch.manual_seed(1)
    module = getattr(hf, hf.AutoConfig.from_pretrained(base).architectures[0]).from_pretrained(base)
    config = config or LoraConfig(r=2, lora_alpha=64, target_modules=["q", "v"], init_lora_weights=False)
    get_peft_model(module, config).save_pretrained(folder)
    return str(folder)
