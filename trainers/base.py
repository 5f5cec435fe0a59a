"""The machinery that both trainers share, on the Trainer's public hooks."""

import logging
import math
from collections import defaultdict
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Any, ClassVar

import torch
from torch import Tensor
from torch.utils.data import DataLoader
from transformers import TrainerCallback, TrainerControl, TrainerState
from transformers.trainer_utils import IntervalStrategy, PredictionOutput, TrainOutput

from eventive.documents import Document, DocumentLike, EventiveError, as_documents
from eventive.inference.extractor import Extractor
from eventive.metrics import score
from eventive.trainers import checkpoints, optimization
from eventive.trainers.arguments import EventTrainingArguments
from eventive.trainers.publishing import PublishingTrainer
from eventive.trainers.rehearsal import can_rehearse, with_rehearsal
from eventive.trainers.sampling import LengthBatchSampler, hold_out
from eventive.trainers.validation import LEAST_GOLD, Scores, Validation, mean_f1, numbered

logger = logging.getLogger(__name__)

Documents = Iterable[DocumentLike]


class _Schedule(TrainerCallback):
    def __init__(self, sampler: LengthBatchSampler) -> None:
        self.sampler = sampler

    def on_train_begin(self, args: Any, state: TrainerState, control: TrainerControl, **_: Any) -> None:
        best = Path(args.output_dir) / f"checkpoint-{state.best_global_step}"
        if best.is_dir():  # a resumed state has the path from before the folder was moved or named otherwise
            state.best_model_checkpoint = str(best)

    def on_epoch_begin(self, args: Any, state: TrainerState, control: TrainerControl, **_: Any) -> None:
        # From the step count, which is right after a resume too.
        self.sampler.epoch = state.global_step // math.ceil(len(self.sampler) / args.gradient_accumulation_steps)

    def on_step_end(self, args: Any, state: TrainerState, control: TrainerControl, **_: Any) -> None:
        if state.global_step >= state.max_steps and args.eval_strategy == "steps":
            control.should_evaluate = True  # the last weights must get their chance to be the best


class EventTrainer(PublishingTrainer):
    """Trains on documents, given as a `datasets.Dataset` or any iterable, and leaves the model in `output_dir`.

    Attributes:
        score_keys: The scores whose mean F1 picks the best checkpoint and the thresholds.
        ceiling: The scores of the training gold after encoding and decoding it.
        validation_scores: The last evaluation's scores; after training, those of the saved model.
    """

    arguments_class: ClassVar[type[EventTrainingArguments]]
    score_keys: Sequence[str]
    # The default length of training: a range of epochs, the steps to aim for within it, and the least steps of all.
    usual_epochs: tuple[int, int]
    aimed_steps: ClassVar[int]
    least_steps: ClassVar[int]

    args: Any
    model: Any
    processing_class: Any
    train_dataset: Any
    eval_dataset: Any

    def __init__(
        self,
        model: Any,
        args: Any = None,
        *,
        processing_class: Any,
        train_dataset: Documents | None = None,
        eval_dataset: Documents | None = None,
        **options: Any,
    ) -> None:
        args = args or self.arguments_class()
        if not isinstance(args, self.arguments_class):
            raise EventiveError(f"{type(self).__name__} takes {self.arguments_class.__name__} as its args")
        self.model, self.args, self.processing_class = model, args, processing_class
        Extractor(model, processing_class)  # pairs them: one config, and one folder when the model is saved
        self._card_fields = {}
        self.ceiling: Scores = {}
        self.validation_scores: Scores = {}
        self.sampler: LengthBatchSampler | None = None
        self._loss_terms: dict[str, list[Tensor]] = defaultdict(list)
        self._validation: Validation | None = None

        held = [] if eval_dataset is None else list(as_documents(eval_dataset))
        examples = None
        if train_dataset is not None:
            documents = list(as_documents(train_dataset))
            if not held and args.eval_strategy != "no":
                documents, held = self._hold_out(documents)
            examples = self._prepare(documents)
            self.describe_run(documents)
        if not held:
            args.eval_strategy = IntervalStrategy.NO
        if sum(len(d.entities) + len(d.events) for d in held) < LEAST_GOLD:
            args.load_best_model_at_end = False
        super().__init__(
            model,
            args,
            data_collator=processing_class.collate,
            train_dataset=examples,
            eval_dataset=held or None,
            processing_class=processing_class,
            **options,
        )
        if self.sampler is not None:
            self.add_callback(_Schedule(self.sampler))

    def fit_model(self, documents: Sequence[Document]) -> list[list[Any]]:
        """Let the training data settle what the config leaves open, and return each document's labelled examples."""
        raise NotImplementedError

    def calibrate(self, documents: Sequence[Document]) -> None:
        """Correct the trained model's scores on held-out documents, if it has a way to."""

    def instances(self, example: Any) -> int:
        """What the example counts for in `per_device_train_batch_size`. One that counts for nothing is not trained."""
        return 1

    def note(self, message: str, *values: Any) -> None:
        """Tell the user something, once however many processes there are."""
        if self.args.process_index == 0:
            logger.warning(message, *values)

    def _hold_out(self, documents: list[Document]) -> tuple[list[Document], list[Document]]:
        kept, held = hold_out(documents, self.args.holdout)
        if held:
            self.note("No validation split: holding out %d of %d documents for validation.", len(held), len(documents))
        else:
            self.note("No validation split, and no documents held out: training on all, with no evaluation.")
        return kept, held

    def _against_forgetting(self, documents: list[Document]) -> list[Document]:
        args, config = self.args, self.model.config
        if args.rehearse and can_rehearse(config, documents):
            self.note("Mixing in stories of the starter corpus, so that the model keeps its labels (rehearse).")
            documents, args.num_train_epochs = with_rehearsal(documents, args.num_train_epochs), 1
        elif config.trained:
            shown = {event.type for document in documents for event in document.events}
            if absent := len(set(config.schema.event_types) - shown):
                self.note("The model may forget the %d event types that the new data lacks.", absent)
        return documents

    def _prepare(self, documents: list[Document]) -> list[Any]:
        args, processor = self.args, self.processing_class
        if not any(document.entities or document.events for document in documents):
            raise EventiveError(f"none of the {len(documents)} training documents has an entity or an event")
        documents = numbered(self._against_forgetting(documents))
        torch.manual_seed(args.seed)  # fitting may create weights
        processor.fit(documents)
        encoded = self.fit_model(documents)
        self.model.config.trained = True
        examples = [example for group in encoded for example in group if self.instances(example)]
        symmetric = self.model.config.schema.symmetric_relations
        self.ceiling = score(documents, processor.round_trip(documents, encoded), symmetric=symmetric)
        rows = {key: self.ceiling[key] for key in self.score_keys if self.ceiling[key]["gold"]}
        if not examples or not any(row["correct"] for row in rows.values()):
            raise EventiveError("the training documents hold nothing that this model and schema can learn")
        lost = (f"{key} {1 - row['recall']:.1%} ({row['gold'] - row['correct']:,})" for key, row in rows.items())
        self.note("Training gold that this model cannot represent: %s.", ", ".join(lost))

        sizes = [self.instances(example) for example in examples]
        self.sampler = LengthBatchSampler(
            list(map(len, examples)),
            sizes,
            args.per_device_train_batch_size,
            args.seed if args.data_seed is None else args.data_seed,
            args.world_size,
            args.process_index,
        )
        if args.num_train_epochs is None:
            steps = math.ceil(len(self.sampler) / args.gradient_accumulation_steps)
            args.num_train_epochs = optimization.default_epochs(
                steps, self.usual_epochs, self.aimed_steps, self.least_steps
            )
        if args.learning_rate is None:
            args.learning_rate = optimization.encoder_learning_rate(self.model)
        for parameter in optimization.embedding_parameters(self.model):
            parameter.requires_grad_(not args.freeze_embeddings)
        return examples

    def get_train_dataloader(self) -> DataLoader:
        if self.sampler is None:
            raise EventiveError("training needs a train_dataset")
        return DataLoader(
            self.train_dataset,
            batch_sampler=self.sampler,
            collate_fn=self.data_collator,
            num_workers=self.args.dataloader_num_workers,
            generator=torch.Generator(),  # so that starting an epoch draws nothing from dropout's generator
        )

    def get_batch_samples(self, epoch_iterator: Any, num_batches: int, device: Any) -> Any:
        # Resumed from its very last checkpoint, in mid-epoch, the inherited loop would take one step too many.
        finished = self.state.global_step >= self.state.max_steps
        return ([], None) if finished else super().get_batch_samples(epoch_iterator, num_batches, device)

    def create_optimizer(self, model: Any = None) -> torch.optim.Optimizer:
        if self.optimizer is None:
            kind, options = self.optimizer_cls_and_kwargs or self.get_optimizer_cls_and_kwargs(self.args, self.model)
            self.optimizer = kind(optimization.parameter_groups(self.model, self.args), **options)
        return self.optimizer

    def compute_loss(
        self, model: Any, inputs: dict[str, Any], return_outputs: bool = False, num_items_in_batch: Any = None
    ) -> Any:
        outputs = model(**inputs)
        # A GPU is not made to wait for this; there the next log finds it, before any checkpoint is written.
        if outputs.loss.device.type == "cpu":
            self._require_finite(outputs.loss.item())
        self.record_losses(outputs.losses)
        return (outputs.loss, outputs) if return_outputs else outputs.loss

    def record_losses(self, terms: dict[str, Tensor]) -> None:
        for name, term in terms.items():
            self._loss_terms[name].append(term)

    def _require_finite(self, loss: float) -> None:
        if not math.isfinite(loss):
            raise EventiveError(
                f"the loss became {loss} by step {self.state.global_step + 1}, so training stopped; "
                "try a lower learning_rate and head_learning_rate"
            )

    def _mean_loss_terms(self) -> dict[str, float]:
        means = {name: torch.stack(terms).mean() for name, terms in self._loss_terms.items()}
        logged = {f"loss_{name}": self.accelerator.reduce(mean, "mean").item() for name, mean in means.items()}
        self._require_finite(sum(logged.values()))
        return logged

    def log(self, logs: dict[str, float], start_time: float | None = None) -> None:
        if "loss" in logs:
            logs.update(self._mean_loss_terms())
            self._loss_terms.clear()
        super().log(logs, start_time)

    def floating_point_ops(self, inputs: dict[str, Any]) -> int:
        return 0  # the inherited estimate recounts every weight at every step

    def _validate(self, documents: Documents | None) -> Validation:
        def prepared(documents: Documents) -> Validation:
            return Validation(list(as_documents(documents)), self.processing_class, self.score_keys)

        if documents is not None:
            validation = prepared(documents)
        elif self.eval_dataset is None:
            raise EventiveError("evaluation needs an eval_dataset")
        else:
            validation = self._validation = self._validation or prepared(self.eval_dataset)
        extractor = Extractor(self.model, self.processing_class, "auto" if self.args.bf16 else "fp32")
        validation.run(extractor, self.args.world_size, self.args.process_index)
        return validation

    def _figures(self, scores: Scores, prefix: str) -> dict[str, float]:
        figures = {f"{prefix}_{key}_f1": row["f1"] for key, row in scores.items() if row["gold"]}
        return {f"{prefix}_mean_f1": mean_f1(scores, self.score_keys), **figures}

    def evaluate(  # type: ignore[override]
        self, eval_dataset: Documents | None = None, ignore_keys: Any = None, metric_key_prefix: str = "eval"
    ) -> dict[str, float]:
        """The F1 of decoded documents, as `eventive evaluate` scores them."""
        scores = self._validate(eval_dataset).scores(self.processing_class.thresholds())
        if eval_dataset is None:
            self.validation_scores, self.scored_step = scores, self.state.global_step
        metrics = self._figures(scores, metric_key_prefix)
        self.log(metrics)
        self.control = self.callback_handler.on_evaluate(self.args, self.state, self.control, metrics)
        return metrics

    def predict(  # type: ignore[override]
        self, test_dataset: Documents, ignore_keys: Any = None, metric_key_prefix: str = "test"
    ) -> PredictionOutput:
        """The annotated documents as `predictions`, with their F1 as `metrics`."""
        documents = list(as_documents(test_dataset))
        validation, thresholds = self._validate(documents), self.processing_class.thresholds()
        parts = zip(documents, validation.encoded, validation.predictions, strict=True)
        predicted: Any = [self.processing_class.assemble(*part, thresholds) for part in parts]
        return PredictionOutput(predicted, None, self._figures(validation.scores(thresholds), metric_key_prefix))

    def _start(self, resume: str | bool | None) -> str | None:
        """Clear the way, and return the checkpoint to go on from."""
        if self.run is None:
            raise EventiveError("training needs a train_dataset")
        folder = Path(self.args.output_dir)
        checkpoint, stale = checkpoints.plan_start(folder, resume, self.args.overwrite_output_dir)
        if checkpoint:
            changes = checkpoints.changes_since(checkpoint, self.run)
            self.note("Resuming from %s.", "; ".join([str(checkpoint), *changes]))
        elif resume:
            self.note("%s holds no whole checkpoint, so training starts from the beginning.", folder)
        if stale:
            self.note("Removing from %s: %s.", folder, ", ".join(path.name for path in stale))
        self.accelerator.wait_for_everyone()  # all have seen the same folder
        if self.args.should_save:
            checkpoints.remove(folder, stale)
        return str(checkpoint) if checkpoint else None

    def train(  # type: ignore[override]
        self, resume_from_checkpoint: str | bool | None = None, **options: Any
    ) -> TrainOutput:
        """Train and save. `resume_from_checkpoint=True` goes on from the last whole checkpoint, if there is one."""
        args, checkpoint = self.args, self._start(resume_from_checkpoint)
        self.scored_step = None
        with self.pushing_only_models():
            result = super().train(checkpoint, **options)
        self.accelerator.unwrap_model(self.model, keep_fp32_wrapper=False).eval()
        if self.model_wrapped is not self.model:
            # If the distributed wrapper outlives its process group, freeing it can deadlock the process at its exit.
            self.model_wrapped = self.callback_handler.model = self.model
            self.accelerator.free_memory()
        if self.eval_dataset is not None:
            if args.tune_thresholds:
                self.calibrate(self.eval_dataset)
            validation = self._validate(None)
            if args.tune_thresholds:
                self.model.config.thresholds = validation.tuned_thresholds()
            self.validation_scores = validation.scores(self.processing_class.thresholds())
            self.scored_step = self.state.global_step
        self.save_model()
        return result

    def save_model(self, output_dir: str | None = None, _internal_call: bool = False) -> None:
        self._mean_loss_terms()  # weights that met a NaN are never saved
        super().save_model(output_dir, _internal_call)
