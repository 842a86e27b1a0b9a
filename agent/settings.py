"""Settings, from the environment or a `.env` file. docs/settings.md describes each."""

from os import PathLike
from pathlib import Path
from typing import Annotated, Any, Literal
from urllib.parse import urlsplit

from platformdirs import user_cache_path, user_data_path
from pydantic import (
    AfterValidator,
    BeforeValidator,
    DirectoryPath,
    Field,
    FilePath,
    HttpUrl,
    IPvAnyNetwork,
    PositiveFloat,
    PositiveInt,
    SecretStr,
    ValidationError,
)
from pydantic_core import from_json
from pydantic_settings import BaseSettings, NoDecode, SettingsConfigDict

import knowledge

PREFIX = "SWITCHBOARD_"


class SettingError(ValueError):
    """A setting is wrong. The message is one line, and names it."""


def _web_address(value: str) -> str:
    try:
        HttpUrl(value)
    except ValidationError:
        raise ValueError("must be an address that starts with http:// or https://") from None
    return value.rstrip("/")


def _redis_address(value: str) -> str:
    if urlsplit(value).scheme not in ("redis", "rediss", "unix"):
        raise ValueError("must be an address that starts with redis://, rediss:// or unix://")
    return value


def _json(value: object) -> object:
    try:
        return from_json(value) if isinstance(value, str) else value
    except ValueError as error:
        raise ValueError(f"must be a JSON object ({error})") from None


def _listed(value: object) -> object:
    return value.replace(",", " ").split() if isinstance(value, str) else value


def _expanded(path: str | Path) -> Path:
    """No shell has read a `.env` file, so `~` is still there."""
    if not isinstance(path, str | PathLike):
        raise ValueError(f"must be a path, and is {type(path).__name__}")
    return Path(path).expanduser().absolute()


def _folder(path: Path) -> Path:
    if path.exists() and not path.is_dir():
        raise ValueError("must be a folder, and is a file")
    return path


def _logins(value: SecretStr) -> SecretStr:
    if not all(all(pair.partition(":")) for pair in value.get_secret_value().split(",")):
        raise ValueError("must be name:password pairs, separated by commas")
    return value


WebAddress = Annotated[str, AfterValidator(_web_address)]
Expanded = BeforeValidator(_expanded)
Folder = Annotated[Path, Expanded, AfterValidator(_folder)]


class Settings(BaseSettings):
    """Each field is the variable of the same name, in capitals after `SWITCHBOARD_`; the two `openai_` ones bare."""

    model_config = SettingsConfigDict(
        env_prefix=PREFIX,
        env_file=".env",
        env_ignore_empty=True,
        extra="ignore",
        frozen=True,
        hide_input_in_errors=True,
    )

    openai_base_url: WebAddress | None = Field(default=None, validation_alias="openai_base_url")
    openai_api_key: SecretStr | None = Field(default=None, validation_alias="openai_api_key")
    model: str | None = None
    model_options: Annotated[dict[str, Any], NoDecode, BeforeValidator(_json)] = {}
    model_context: PositiveInt | None = None
    model_timeout: PositiveFloat = 60
    router: Literal["auto", "local", "model"] = "auto"

    data_dir: Folder = Field(default_factory=lambda: user_data_path("switchboard"))
    cache_dir: Folder = Field(default_factory=lambda: user_cache_path("switchboard"))
    documents_dir: Annotated[DirectoryPath, Expanded] = Path(knowledge.__file__).with_name("documents")
    redis_url: Annotated[str, AfterValidator(_redis_address)] | None = Field(default=None, repr=False)
    chroma_url: WebAddress | None = None

    weather_url: WebAddress = "https://api.open-meteo.com"
    geocoding_url: WebAddress = "https://geocoding-api.open-meteo.com"
    weather_key: SecretStr | None = None
    routes: Annotated[FilePath, Expanded] | None = None
    specialists: Annotated[FilePath, Expanded] | None = None

    public: bool = False
    trusted_proxies: Annotated[tuple[IPvAnyNetwork, ...], NoDecode, BeforeValidator(_listed)] = ()
    logins: Annotated[SecretStr, AfterValidator(_logins)] | None = None
    messages_per_minute: PositiveInt = 30
    model_calls_per_day: PositiveInt = 2000
    visitor_days: PositiveFloat = 7
    log_messages: bool = False

    def __init__(self, **values: Any) -> None:
        try:
            super().__init__(**values)
        except ValidationError as error:
            fault = error.errors()[0]
            field = str(fault["loc"][0]).upper()
            name = field if field.startswith("OPENAI_") else PREFIX + field
            name = f"{field.lower()} ({name})" if field.lower() in values else name
            raise SettingError(f"{name}: {fault['msg'].removeprefix('Value error, ')}") from None

    @property
    def has_server(self) -> bool:
        """Whether a model server is configured. A key alone means OpenAI, and a URL alone needs no key."""
        return self.model != "none" and bool(self.openai_base_url or self.openai_api_key)
