"""Flask-Admin over two tables, with its default theme."""

import sys

from flask import Flask
from flask_admin import Admin
from flask_admin.contrib.sqla import ModelView
from flask_sqlalchemy import SQLAlchemy

app = Flask(__name__)
app.config.update(SECRET_KEY="made-up", SQLALCHEMY_DATABASE_URI="sqlite://")
db = SQLAlchemy(app)


class Grower(db.Model):
    id = db.Column(db.Integer, primary_key=True)
    name = db.Column(db.String(50), nullable=False)


class Plant(db.Model):
    id = db.Column(db.Integer, primary_key=True)
    name = db.Column(db.String(50), nullable=False)
    price = db.Column(db.Integer)
    hardy = db.Column(db.Boolean)
    sown = db.Column(db.Date)
    notes = db.Column(db.Text)
    grower_id = db.Column(db.ForeignKey(Grower.id))
    grower = db.relationship(Grower)


class PlantView(ModelView):
    can_export = can_view_details = can_set_page_size = True
    column_searchable_list, column_filters, page_size = ("name",), ("price",), 3


with app.app_context():
    db.create_all()
    names = ("Birch", "Fern", "Maple", "Moss", "Oak")
    db.session.add_all(
        Plant(name=name, price=len(name), grower=Grower(name=f"{name} Farm")) for name in names
    )
    db.session.commit()
Admin(app, "Nursery").add_views(PlantView(Plant, db.session), ModelView(Grower, db.session))
app.run("127.0.0.1", int(sys.argv[1]), threaded=False)
