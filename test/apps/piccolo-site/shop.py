"""Usage: shop.py PORT USER PASSWORD"""

import sys

import uvicorn
from piccolo.apps.user.tables import BaseUser
from piccolo.columns import Boolean, ForeignKey, Numeric, Text, Varchar
from piccolo.columns.readable import Readable
from piccolo.engine.sqlite import SQLiteEngine
from piccolo.table import Table, create_db_tables_sync
from piccolo_admin.endpoints import TableConfig, create_admin
from piccolo_api.crud.hooks import Hook, HookType
from piccolo_api.session_auth.tables import SessionsBase
from starlette.exceptions import HTTPException

DB = SQLiteEngine("data.sqlite")


class User(BaseUser, tablename="piccolo_user", db=DB):
    pass


class Sessions(SessionsBase, db=DB):
    pass


class Category(Table, db=DB):
    name = Varchar()

    @classmethod
    def get_readable(cls):
        return Readable(template="%s", columns=[cls.name])


class Product(Table, db=DB):
    name = Varchar(required=True)
    sku = Varchar(unique=True)
    category = ForeignKey(Category)
    price = Numeric(digits=(8, 2))
    available = Boolean()
    notes = Text()


def check(values):
    if (values.get("price") or 0) < 0 or len(values.get("notes") or "") > 2000:
        raise HTTPException(422, "The price is below zero, or the notes are too long.")


def before_save(row):
    check(row.to_dict())
    return row


def before_patch(row_id, values):
    check(values)
    return values


port, user, password = sys.argv[1:]
create_db_tables_sync(User, Sessions, Category, Product)
User.create_user_sync(user, password, email="ada@example.com", active=True, admin=True, superuser=True)
hooks = [Hook(HookType.pre_save, before_save), Hook(HookType.pre_patch, before_patch)]
admin = create_admin([Category, TableConfig(Product, hooks=hooks)], auth_table=User, session_table=Sessions)
uvicorn.run(admin, host="127.0.0.1", port=int(port))
